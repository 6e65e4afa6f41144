#include <cmath>

#include "scenarios/machine/mpi_parameters.hpp"
#include "scenarios/uncertainty/distance.hpp"
#include "scenarios/uncertainty/responses.hpp"
#include "sim/process/parallel.hpp"

namespace hopcast {
namespace {

/// A fact has no degrees, so it changes only beyond this amount.
constexpr double tipping_amount = 0.5;

void slow_down(Rate& rate, double factor) { rate = rate.scaled(1 / factor); }

void slow_down(std::optional<Rate>& rate, double factor) {
  if (rate) {
    slow_down(*rate, factor);
  }
}

void scale_overheads(LogGP& range, double factor) {
  for (Time* time : {&range.send_overhead, &range.receive_overhead, &range.send_tail}) {
    *time = time->scaled(factor);
  }
  slow_down(range.overhead_per_byte, factor);
}

/// A ping-pong measures L + 2o. So the latency is that sum, and L makes up for a change of the overheads.
void scale_network(LogGP& range, Unknown cost, double factor) {
  const Time overheads = range.send_overhead + range.receive_overhead - range.send_tail;
  const bool is_busy = cost == Unknown::background;
  if (cost == Unknown::latency || is_busy) {
    range.latency = std::max((range.latency + overheads).scaled(factor) - overheads, range.latency / 4);
    slow_down(range.latency_per_byte, factor);
  }
  if (cost == Unknown::overhead) {
    scale_overheads(range, factor);
    range.latency = std::max(range.latency + overheads - overheads.scaled(factor), range.latency / 4);
  }
  if (cost == Unknown::gap || is_busy) {
    range.gap = range.gap.scaled(factor);
  }
  if (cost == Unknown::bandwidth || is_busy) {
    slow_down(range.gap_per_byte, factor);
  }
}

void scale_node(Node& node, Unknown cost, double factor) {
  if (cost == Unknown::shared_memory && node.shared_memory) {
    for (LogGPTable* table : {&node.shared_memory->loggp, &node.shared_memory->cross_socket}) {
      for (LogGP& range : table->ranges) {
        scale_overheads(range, factor);
        range.latency = range.latency.scaled(factor);
        slow_down(range.gap_per_byte, factor);
      }
    }
  } else if (cost == Unknown::memory) {
    slow_down(node.memory_bandwidth, factor);
    slow_down(node.cache_bandwidth, factor);
  } else if (cost == Unknown::core) {
    for (std::vector<CoreRate>* ranges : {&node.copy, &node.reduce}) {
      std::ranges::for_each(*ranges, [factor](CoreRate& range) { slow_down(range.rate, factor); });
    }
    node.block_overhead = node.block_overhead.scaled(factor);
  }
}

void scale_cost(Machine& machine, Unknown cost, double factor) {
  for (Site& site : machine.all_sites()) {
    std::ranges::for_each(site.loggp.ranges, [&](LogGP& range) { scale_network(range, cost, factor); });
    site.link.speed /= cost == Unknown::bandwidth || cost == Unknown::background ? factor : 1;
    scale_node(site.node, cost, factor);
  }
}

void scale_nccl(Machine& machine, NcclSettings& nccl, Unknown cost, double factor) {
  const double on_kernels = cost == Unknown::shared_memory ? factor : 1;
  for (NcclCosts& costs : nccl.costs) {
    costs = {costs.start.scaled(on_kernels), costs.step.scaled(on_kernels),
             costs.proxy.scaled(cost == Unknown::latency ? factor : 1)};
  }
  for (Site& site : machine.all_sites()) {
    site.node.gpu->link_latency = site.node.gpu->link_latency.scaled(on_kernels);
    site.node.gpu->link_efficiency /= cost == Unknown::memory ? factor : 1;
  }
}

/// The two ends are the two common libraries that differ most from the present one.
void change_library(Scenario& scenario, bool is_high_end) {
  std::vector<std::string> others{"unknown", "openmpi-4.1", "mpich"};
  std::erase(others, scenario.library);
  scenario.mpi.collectives.library = library_named(others.at(is_high_end ? 1 : 0));
}

void taper_fabric(Machine& machine, double amount) {
  const int uplinks = std::max(static_cast<int>(std::lround(usual_leaf / std::pow(usual_taper, amount))), 1);
  const FatTreeShape tree{.oversubscription = 1.0 * usual_leaf / uplinks, .nodes_per_leaf = usual_leaf};
  machine.fabric = std::make_shared<Fabric>(make_fat_tree(tree, machine.nodes), machine.rails);
  const bool suits_tree = machine.routing == Routing::ecmp || machine.routing == Routing::spray;
  machine.routing = suits_tree ? machine.routing : Routing::fixed;
}

void scatter_nodes(Machine& machine) {
  const std::vector<int> moved = RandomStream(machine.seed, "scattered job").permutation(machine.nodes);
  std::vector<RankSlot> seats;
  seats.reserve(machine.ranks());
  for (RankId rank = 0; rank < machine.ranks(); ++rank) {
    seats.push_back({moved[machine.node_of(rank)], machine.slot_of(rank)});
  }
  machine.seats = std::move(seats);
}

}  // namespace

bool can_matter(Unknown fact, const Scenario& scenario, const MachineUse& use) {
  if (!scenario.uncertainty.is_open[fact].value_or(false)) {
    return false;
  }
  if (fact == Unknown::library) {
    return use.calls_collectives && !forces_algorithm(scenario) && !scenario.mpi.nccl;
  }
  // Sites, faults and switches that aggregate name parts of the fabric as it is.
  if (scenario.machine.model.names_sites() || !scenario.machine.faults.empty() || use.aggregates ||
      use.is_lone_pair) {
    return false;
  }
  return fact == Unknown::topology ? use.nodes > usual_leaf : use.crosses_switches && use.nodes > 2;
}

void vary(Scenario& scenario, Unknown input, double amount, const MachineUse& use) {
  Machine& machine = scenario.machine.model;
  if (const std::optional<double>& factor = scenario.uncertainty.factors[input]) {
    const double by = std::pow(*factor, input == Unknown::background ? std::max(amount, 0.0) : amount);
    scale_cost(machine, input, by);
    if (scenario.mpi.nccl) {
      scale_nccl(machine, *scenario.mpi.nccl, input, by);
    }
  } else if (!can_matter(input, scenario, use)) {
    return;
  } else if (input == Unknown::library && std::abs(amount) > tipping_amount) {
    change_library(scenario, amount > 0);
  } else if (input == Unknown::topology && amount > 0) {
    taper_fabric(machine, std::min(amount, 2.0));
  } else if (input == Unknown::placement && amount > tipping_amount) {
    scatter_nodes(machine);
  }
}

double change_from(double time_us, const std::function<double()>& simulate) {
  try {
    const double changed = simulate();
    return changed > 0 && time_us > 0 ? std::log(changed / time_us) : 0;
  } catch (const InputError&) {
    return 0;
  }
}

Effects simulate_responses(const Scenario& scenario, const MachineUse& use, const Resimulation& resimulate,
                           int threads) {
  Effects responses;
  in_parallel(2 * uncertain_inputs.size(), threads, [&](std::size_t task) {
    const UnknownTraits& input = uncertain_inputs[task / 2];
    const bool is_high_end = task % 2 == 1;
    const bool is_open = scenario.uncertainty.factors[input.unknown].value_or(1) > 1 ||
                         can_matter(input.unknown, scenario, use);
    if (is_open && (is_high_end || input.scope != Scope::fabric)) {
      Scenario varied = scenario;
      vary(varied, input.unknown, is_high_end ? 1 : -1, use);
      Effect& response = responses[input.unknown];
      (is_high_end ? response.at_high : response.at_low) = static_cast<float>(resimulate(varied));
    }
  });
  return responses;
}

}  // namespace hopcast
