#include "protocols/runtime/division.hpp"

#include "models/network/network.hpp"

namespace hopcast {

std::string_view obstacle_to_division(const Machine& machine, const MpiSettings& settings, int ranks,
                                      const Detail& detail) {
  const std::initializer_list<std::pair<bool, std::string_view>> obstacles{
      {machine.engine == EngineKind::simgrid, "the simgrid engine"},
      {settings.nccl.has_value(), "NCCL"},
      {detail.critical_path || detail.timeline, "a critical path or a timeline"},
      {detail.flows, "the table of flows"},
      {ranks < machine.ranks(), "a background job"},
      {machine.site_count() > 1, "a machine of several sites"},
      {machine.has(Transport::tcp), "TCP"},
      {settings.rendezvous == RendezvousKind::copy, "a copy rendezvous"},
      {settings.speculates(machine), "a speculative rendezvous"},
      {settings.rail_rule == RailRule::open_mpi && machine.rails > 1, "Open MPI's rule for rails"},
      {machine.nodes == 1, "a single node"},
      {lookahead_of(machine.cluster(0)) < nanoseconds(10), "a latency of under 20 ns"}};
  const auto* found = std::ranges::find(obstacles, true, &std::pair<bool, std::string_view>::first);
  return found == obstacles.end() ? "" : found->second;
}

}  // namespace hopcast
