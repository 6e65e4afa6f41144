#pragma once

#include <optional>
#include <vector>

#include "models/gpu/gpu.hpp"
#include "models/machine/loggp.hpp"

namespace hopcast {

/// How a node's ranks are bound to its sockets.
enum class Binding : std::uint8_t { block, cyclic, one_socket };

/// How a receiver reads a long message from its sender's memory.
enum class SingleCopy : std::uint8_t {
  xpmem,  ///< The pages are mapped already
  cma,    ///< The kernel pins them for each read, under the sender's lock
};

/// The costs of messages within a node. G is the cost of the receiver's copy, and occupies its core.
struct SharedMemory {
  LogGPTable loggp;
  /// The costs between two sockets; empty if they equal `loggp`.
  LogGPTable cross_socket;
  SingleCopy single_copy = SingleCopy::xpmem;
  /// A longer eager message goes in pieces of this size, so that its two copies overlap.
  std::optional<Bytes> fragment;
};

/// One core's throughput for buffers of up to some size.
struct CoreRate {
  std::optional<Bytes> up_to;
  Rate rate;
};

/// The time to process `size` bytes; 0 without ranges. The last range holds for every larger size.
inline Time time_for(const std::vector<CoreRate>& ranges, Bytes size) {
  for (const CoreRate& range : ranges) {
    if (&range == &ranges.back() || size <= *range.up_to) {
      return range.rate.time_for(size);
    }
  }
  return {};
}

/// The bus between a node's memory and its NICs, such as PCIe.
struct Bus {
  Rate rate;
  bool shared = true;  ///< All rails share one bus
  bool duplex = true;
};

/// The cost of pinning a buffer for RDMA.
struct Registration {
  Time overhead;
  Rate rate;
  /// The most bytes that a rank keeps registered.
  std::optional<Bytes> cache;
  /// The buffers have been used before, as in a benchmark's loop.
  bool warm = true;
};

/// A node's hardware. Any part that is absent costs no time.
struct Node {
  int sockets = 1;
  Binding binding = Binding::block;
  std::optional<SharedMemory> shared_memory;
  std::optional<Rate> memory_bandwidth;  ///< Per socket
  Bytes cache;                           ///< Per socket
  std::vector<CoreRate> copy;
  std::vector<CoreRate> reduce;
  /// The cost of each block that a collective packs, unpacks or puts in place by itself.
  Time block_overhead;
  std::optional<Bus> bus;
  std::optional<Registration> registration;
  /// Per socket, for data that passes through the shared cache. It needs `memory_bandwidth`.
  std::optional<Rate> cache_bandwidth;
  /// Per socket. With it, block binding fills a socket before the next.
  std::optional<int> cores;
  /// For all that a socket's ranks read from the other sockets.
  std::optional<Rate> socket_link;
  std::optional<Gpu> gpu;
};

}  // namespace hopcast
