#include "models/machine/hardware.hpp"

namespace hopcast {

Hardware::Hardware(Simulator& clock, const Machine& description, int job_ranks, bool with_critical_path,
                   const std::optional<TimelineScope>& timeline)
    : simulator(clock),
      machine(description),
      watchers{with_critical_path ? std::optional<CriticalPathTracker>(std::in_place, clock) : std::nullopt,
               timeline ? std::optional(TimelineLog{*timeline}) : std::nullopt},
      memory(clock, description),
      cores(clock, description, memory, job_ranks, &watchers),
      network(clock, description, &watchers),
      rdma(clock, network),
      aggregators(clock, description, network.links()),
      next_local_send_(description.ranks()),
      nic_free_at_(static_cast<std::size_t>(description.nodes) * description.rails) {}

const LogGPTable& Hardware::memory_costs(RankId a, RankId b) const {
  const SharedMemory& costs = *machine.cluster_of(a).node.shared_memory;
  return costs.cross_socket.ranges.empty() || machine.socket_of(a) == machine.socket_of(b)
             ? costs.loggp
             : costs.cross_socket;
}

void Hardware::send_within_node(const Transfer& transfer, Action delivered) {
  const LogGP& costs = memory_costs(transfer.source, transfer.destination).at(transfer.size);
  const Time start = std::max(simulator.now(), next_local_send_[transfer.source]);
  next_local_send_[transfer.source] = start + costs.gap;
  if (watchers.trail) [[unlikely]] {
    watchers.trail->sends();
    delivered =
        watchers.trail->after(only(Cause::queueing, start - simulator.now()), Cause::latency, delivered);
  }
  simulator.at(start + costs.latency_for(transfer.size), delivered);
}

void Hardware::run_on_nic(RankId rank, int rail, Time duration, Action done) {
  Time& free_at = nic_free_at_[machine.node_of(rank) * machine.rails + rail];
  free_at = std::max(free_at, simulator.now()) + duration;
  simulator.at(free_at, watchers.trail
                            ? watchers.trail->after(only(Cause::overhead, duration), Cause::queueing, done)
                            : done);
}

}  // namespace hopcast
