#include "scenarios/results/machine_use.hpp"

namespace hopcast {

bool MachineUse::depends_on(const std::string& key) const {
  if (key == "machine.node.copy" || key == "machine.node.reduce") {
    return key.ends_with("copy") ? copies : reduces;
  }
  if (key == "mpi.library") {
    return calls_collectives;
  }
  if (key == "machine.switch_latency" || key == "machine.topology") {
    return crosses_switches;
  }
  if (key == "machine.loggp.o" || key == "machine.loggp.g" || key == "machine.loggp.O" ||
      key == "machine.node.bus" || key == "mpi.striping") {
    return nodes > 1 && !is_lone_pair;
  }
  return key.starts_with("machine.node") || key.starts_with("mpi.shared_memory") ? shares_nodes : nodes > 1;
}

MachineUse use_of(const Scenario& scenario, const Outcome& outcome) {
  const Machine& machine = scenario.machine.model;
  const Wiring& wiring = machine.cluster(0).fabric->wiring();
  std::vector<bool> is_used(machine.nodes);
  for (RankId rank = 0; rank < scenario.ranks; ++rank) {
    is_used[machine.node_of(rank)] = true;
  }
  // The barrier of a benchmark's loop is a step.
  const bool calls_collectives = !std::ranges::all_of(outcome.algorithms, &AlgorithmUse::is_step);
  const bool reduces = std::ranges::any_of(outcome.algorithms, [](const AlgorithmUse& use) {
    return is_reduction(*collective_named(use.operation));
  });
  const auto count = static_cast<int>(std::count(is_used.begin(), is_used.end(), true));
  const bool is_local = scenario.work.workload->is_local();
  return {count,
          count < scenario.ranks,
          count > 1 && wiring.switches() > 1,
          scenario.work.workload->times_latency() && outcome.messages == 2,
          is_local || calls_collectives,
          is_local || reduces,
          calls_collectives,
          std::ranges::any_of(outcome.algorithms, [](const AlgorithmUse& use) {
            return use.algorithm == "in-network" || use.algorithm == "hybrid" || use.uses_collnet;
          })};
}

}  // namespace hopcast
