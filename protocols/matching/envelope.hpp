#pragma once

#include <cstdint>
#include <limits>

namespace hopcast {

using Tag = std::uint32_t;

constexpr int any_source = -1;
constexpr Tag any_tag = std::numeric_limits<Tag>::max();

/// A communicator's first context id is for its own messages; its collectives take the rest in rotation.
constexpr std::uint32_t ids_per_context = 1024;

/// What MPI matches on. A receive's may hold wildcards.
struct Envelope {
  std::uint32_t context;
  int source;  ///< A rank of the communicator
  Tag tag;

  friend bool operator==(const Envelope&, const Envelope&) = default;
};

constexpr bool is_of_collective(const Envelope& envelope) { return envelope.context % ids_per_context != 0; }

constexpr bool matches(const Envelope& receive, const Envelope& message) {
  return (receive.source == message.source || receive.source == any_source) &&
         (receive.tag == message.tag || receive.tag == any_tag) && receive.context == message.context;
}

}  // namespace hopcast
