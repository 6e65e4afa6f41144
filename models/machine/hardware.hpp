#pragma once

#include "models/aggregation/aggregators.hpp"
#include "models/gpu/gpu_links.hpp"
#include "models/network/rdma.hpp"
#include "models/node/cores.hpp"
#include "sim/kernel/lazy_array.hpp"

namespace hopcast {

/// A machine's state during one run: all the hardware that the protocols use.
class Hardware {
 public:
  /// The first `job_ranks` are the job that is timed.
  Hardware(Simulator& clock, const Machine& description, int job_ranks, bool with_critical_path = false,
           const std::optional<TimelineScope>& timeline = {});

  bool share_memory(RankId a, RankId b) const {
    return machine.cluster_of(a).node.shared_memory && machine.node_of(a) == machine.node_of(b);
  }

  /// The costs of a message between two ranks, as `a` sees them.
  const LogGPTable& loggp(RankId a, RankId b) const {
    return share_memory(a, b) ? memory_costs(a, b) : machine.cluster_of(a).loggp;
  }

  /// Sends a transfer. In shared memory only a notification arrives; the receiver has still to copy the data.
  void send(const Transfer& transfer, Action delivered) {
    share_memory(transfer.source, transfer.destination) ? send_within_node(transfer, delivered)
                                                        : network.send(transfer, delivered);
  }

  /// Runs work on the processor of a rank's NIC, which does one thing at a time.
  void run_on_nic(RankId rank, int rail, Time duration, Action done);

  Simulator& simulator;
  const Machine& machine;
  Observers watchers;
  MemorySystem memory;
  Cores cores;
  Network network;
  Rdma rdma;
  Aggregators aggregators;
  /// Made by a library that uses them.
  std::optional<GpuLinks> gpu_links;

 private:
  const LogGPTable& memory_costs(RankId a, RankId b) const {
    const SharedMemory& costs = *machine.cluster_of(a).node.shared_memory;
    return costs.cross_socket.ranges.empty() || sockets_[a] == sockets_[b] ? costs.loggp : costs.cross_socket;
  }
  void send_within_node(const Transfer& transfer, Action delivered);

  std::vector<std::uint16_t> sockets_;  // of each rank, if any costs depend on that
  LazyArray<Time> next_local_send_;
  LazyArray<Time> nic_free_at_;
};

}  // namespace hopcast
