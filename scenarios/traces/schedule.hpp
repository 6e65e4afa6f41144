#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "protocols/envelope.hpp"

namespace hopcast {

/// A dependency graph of steps for each rank.
struct Schedule {
  /// In the order in which steps start when they become ready together.
  enum class Kind : std::uint8_t { send, receive, compute };

  struct Step {
    std::int64_t amount = 0;  ///< Bytes, or picoseconds of computation
    int peer = 0;
    Tag tag = 0;
    std::uint32_t prerequisites = 0;
    /// Its dependents in `edges`: those that wait for its start, then those that wait for its end.
    std::uint32_t first_edge = 0;
    std::uint32_t on_start = 0;
    std::uint32_t on_end = 0;
    Kind kind = Kind::compute;
    std::uint8_t core = 0;
    std::uint8_t rail = 0;
    /// Part of a collective, so it matches only others that are.
    bool collective = false;
  };

  struct Rank {
    std::vector<Step> steps;
    /// Indices into `steps`.
    std::vector<std::uint32_t> edges;

    std::span<const std::uint32_t> after_start(const Step& step) const {
      return std::span(edges).subspan(step.first_edge, step.on_start);
    }
    std::span<const std::uint32_t> after_end(const Step& step) const {
      return std::span(edges).subspan(step.first_edge + step.on_start, step.on_end);
    }
  };

  std::vector<Rank> ranks;
  int cores = 1;
  int rails = 1;
  std::vector<std::string> notes;
};

}  // namespace hopcast
