#pragma once

#include <optional>
#include <vector>

#include "models/machine/loggp.hpp"

namespace hopcast {

/// How a node's ranks are laid on its sockets.
enum class Binding : std::uint8_t { block, cyclic, one_socket };

/// Messages between two ranks of a node. G is the cost of the receiver's copy, and occupies its core.
struct SharedMemory {
  LogGPTable loggp;
  /// Empty where it is the same.
  LogGPTable cross_socket;
};

/// What one core gets through, for buffers of up to some size.
struct CoreRate {
  std::optional<Bytes> up_to;
  Rate rate;
};

/// Nothing without ranges. The last range holds for every larger size.
inline Time time_for(const std::vector<CoreRate>& ranges, Bytes size) {
  for (const CoreRate& range : ranges) {
    if (&range == &ranges.back() || size <= *range.up_to) {
      return range.rate.time_for(size);
    }
  }
  return {};
}

/// Between memory and the NICs.
struct Bus {
  Rate rate;
  bool shared = true;  ///< By all rails
  bool duplex = true;
};

/// Pinning a buffer for RDMA.
struct Registration {
  Time overhead;
  Rate rate;
  /// What a rank keeps registered.
  std::optional<Bytes> cache;
  /// The buffers have been used before, as in a benchmark's loop.
  bool warm = true;
};

/// What is absent here costs no time.
struct Node {
  int sockets = 1;
  Binding binding = Binding::block;
  std::optional<SharedMemory> shared_memory;
  std::optional<Rate> memory_bandwidth;  ///< Of a socket
  Bytes cache;                           ///< Of a socket
  std::vector<CoreRate> copy;
  std::vector<CoreRate> reduce;
  /// For each block that a collective packs, unpacks or puts in place by itself.
  Time block_overhead;
  std::optional<Bus> bus;
  std::optional<Registration> registration;
};

}  // namespace hopcast
