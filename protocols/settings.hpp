#pragma once

#include <array>
#include <optional>

#include "models/machine.hpp"
#include "protocols/collectives/rules.hpp"

namespace hopcast {

enum class RendezvousKind : std::uint8_t { read, copy };
enum class ProgressKind : std::uint8_t { polling, offload };
enum class StripingKind : std::uint8_t { none, bind, round_robin, even, weighted, adaptive };
inline constexpr std::array<const char*, 6> striping_names{"none", "bind",     "round-robin",
                                                           "even", "weighted", "adaptive"};

/// How the MPI library behaves.
struct MpiSettings {
  /// The longest message that is sent without waiting for its receive.
  Bytes eager_limit = kibibytes(64);
  std::optional<Bytes> shared_memory_eager_limit;
  /// A longer eager message between nodes goes in fragments of this size.
  std::optional<Bytes> eager_fragment;
  RendezvousKind rendezvous = RendezvousKind::read;
  /// Of a `copy` rendezvous.
  Bytes fragment = kibibytes(128);
  ProgressKind progress = ProgressKind::polling;
  StripingKind striping = StripingKind::none;
  /// The shortest message that is split over the rails.
  Bytes striping_threshold = kibibytes(32);

  CollectiveSettings collectives;

  /// The size if it is, and otherwise zero. A bare RDMA transfer that long costs what a rendezvous's data
  /// does.
  Bytes above_eager_limit(Bytes size) const { return size > eager_limit ? size : Bytes(); }
  bool reads_on(const Machine& machine) const {
    return rendezvous == RendezvousKind::read && machine.transport == Transport::rdma;
  }
};

}  // namespace hopcast
