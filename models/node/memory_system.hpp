#pragma once

#include <vector>

#include "models/machine/machine.hpp"
#include "sim/kernel/lazy_array.hpp"
#include "sim/kernel/simulator.hpp"

namespace hopcast {

/// Each socket's cache and memory bandwidth. Streams that run at once get equal shares of the bandwidth.
///
/// It leaves out the NICs' own traffic, and the links between sockets: a core uses its own socket's memory.
class MemorySystem {
 public:
  MemorySystem(Simulator& simulator, const Machine& machine)
      : simulator_(simulator), machine_(machine), working_sets_(machine.ranks()), sockets_(machine.nodes) {}

  /// Sets how much data the rank cycles through, where that is more than one access shows.
  void set_working_set(RankId rank, Bytes size);
  Bytes working_set(RankId rank) const {
    const Bytes* size = working_sets_.find(rank);
    return size == nullptr ? Bytes() : *size;
  }

  /// The part of `touched` that misses the cache, if memory bandwidth is limited.
  [[gnu::always_inline]] Bytes traffic(RankId rank, Bytes touched) const {
    return touched > Bytes() && machine_.cluster_of(rank).node.memory_bandwidth ? misses(rank, touched)
                                                                                : Bytes();
  }

  /// The memory traffic of `size` bytes passed between two cores. It is 0 if the memory would keep up with
  /// all the socket's cores doing the same in `duration`, which saves events for short messages.
  Bytes passing(RankId rank, Bytes size, Time duration) const {
    const Cluster& cluster = machine_.cluster_of(rank);
    const std::optional<Rate>& bandwidth = cluster.node.memory_bandwidth;
    return bandwidth && bandwidth->time_for(size) * cluster.ranks_per_socket() > duration ? size : Bytes();
  }

  void stream(RankId rank, Bytes traffic, Action done);

 private:
  struct Stream {
    /// The value of its socket's `served` at which it ends.
    double end;
    std::uint64_t sequence;
    Action done;

    bool operator>(const Stream& other) const {
      return end != other.end ? end > other.end : sequence > other.sequence;
    }
  };
  /// Processor sharing. `served` is how long a stream that had always run would have had the memory to
  /// itself.
  struct Socket {
    double served = 0;
    Time updated;
    /// When the first stream ends, and the time of the event that will look at that, which may be earlier.
    Time next_end;
    Time alarm = Time::max();
    std::uint64_t started = 0;
    std::vector<Stream> streams;  // a heap
  };

  Bytes misses(RankId rank, Bytes touched) const;
  void update(Socket& socket) const;
  void plan(Socket& socket);
  void set_alarm(Socket& socket);
  void wake(Socket& socket);

  Simulator& simulator_;
  const Machine& machine_;
  LazyArray<Bytes> working_sets_;
  LazyArray<std::vector<Socket>> sockets_;  // by node
};

}  // namespace hopcast
