#include "scenarios/machine/assembly.hpp"

#include <cmath>

#include "scenarios/limits.hpp"
#include "sim/text.hpp"
#include "topologies/importers/importers.hpp"
#include "topologies/router.hpp"

namespace hopcast {
namespace {

using Notes = std::vector<std::string>;

std::string readable(Rate rate) { return fmt::format("{:.4g} Gb/s", rate.bytes_per_second() * 8e-9); }

bool differ(Rate a, Rate b) {
  return slower(a, b).picoseconds_per_byte() > 1.15 * faster(a, b).picoseconds_per_byte();
}

/// The nodes of a shape whose size is given in full.
std::optional<double> capacity(const TopologySettings& topology) {
  const DragonflyShape& dragonfly = topology.dragonfly;
  if (topology.type == TopologyType::dragonfly && dragonfly.groups && dragonfly.nodes_per_switch) {
    return 1.0 * *dragonfly.groups * *dragonfly.nodes_per_switch *
           dragonfly.switches_per_group.value_or(2 * *dragonfly.nodes_per_switch);
  }
  if (topology.type != TopologyType::torus || topology.torus.dimensions.empty()) {
    return std::nullopt;
  }
  double nodes = topology.torus.nodes_per_switch;
  for (const int size : topology.torus.dimensions) {
    nodes *= size;
  }
  return nodes;
}

std::shared_ptr<const Wiring> fat_tree(const FatTreeShape& shape, int nodes, Notes& notes) {
  std::shared_ptr<const Wiring> tree = make_fat_tree(shape, nodes);
  const double ratio = 1.0 * shape.ports_down() / shape.ports_up();
  if (tree->switches() == 1 && (shape.oversubscription != 1 || shape.uplink_rate)) {
    notes.push_back(
        fmt::format("{} fit on one switch, so the fat tree has no uplinks", counted(nodes, "node")));
  } else if (tree->switches() > 1 && std::abs(ratio / shape.oversubscription - 1) > 1e-3) {
    notes.push_back(
        fmt::format("a leaf has {} ports down and {} up, so the oversubscription is {:.3g} and not {:.3g}",
                    shape.ports_down(), shape.ports_up(), ratio, shape.oversubscription));
  }
  return tree;
}

std::shared_ptr<const Wiring> regular(const TopologySettings& topology, int nodes, Notes& notes) {
  switch (topology.type) {
    case TopologyType::fat_tree:
      return fat_tree(topology.fat_tree, nodes, notes);
    case TopologyType::dragonfly:
      return make_dragonfly(topology.dragonfly, nodes);
    case TopologyType::torus:
      return make_torus(topology.torus, nodes);
    default:
      return make_single_switch(nodes);
  }
}

std::shared_ptr<const Wiring> listed(const Inventory& inventory, const MachineSettings& machine, int nodes,
                                     Notes& notes) {
  if (nodes > std::ssize(inventory.nodes)) {
    throw InputError(fmt::format("{} has {}, not {}", machine.topology.file.string(),
                                 counted(std::ssize(inventory.nodes), "node"), nodes));
  }
  notes.insert(notes.end(), inventory.notes.begin(), inventory.notes.end());
  if (!inventory.counts_cables && !machine.topology.cables) {
    notes.emplace_back(
        "the file does not say how many cables join two switches; one is assumed, unless "
        "machine.topology.cables is set");
  }
  const auto adapter =
      std::ranges::find_if(inventory.cables, [](const Cable& cable) { return cable.at_node && cable.rate; });
  const std::optional<Rate>& pace = machine.model.loggp.ranges.back().gap_per_byte;
  if (adapter != inventory.cables.end() && pace && *pace == slower(*pace, *adapter->rate) &&
      differ(*pace, *adapter->rate)) {
    notes.push_back(fmt::format("the file's adapters run at {}, but G holds each to {}",
                                readable(*adapter->rate), readable(*pace)));
  }
  const std::optional<Rate>& usual = machine.model.link.rate;
  if (adapter != inventory.cables.end() && usual && differ(*usual, *adapter->rate)) {
    notes.push_back(fmt::format("the file's rates, such as {}, stand in place of machine.link.rate ({})",
                                readable(*adapter->rate), readable(*usual)));
  }
  if (inventory.counts_cables && machine.topology.cables.value_or(1) > 1) {
    notes.emplace_back(
        "the file lists every cable, and machine.topology.cables multiplies those between switches");
  }
  return make_listed_wiring(inventory, machine.topology.cables.value_or(1));
}

void settle_rails(MachineSettings& machine, const Demand& demand, int adapters) {
  Machine& model = machine.model;
  const auto speeds = static_cast<int>(model.rail_speeds.size());
  machine.rails = model.rails =
      machine.rails.value_or(speeds > 0 ? speeds : std::max(demand.rails, std::min(adapters, most_rails)));
  if (speeds > 0 && speeds != model.rails) {
    throw InputError(fmt::format("machine.rail_speeds has {}, but there are {}", counted(speeds, "value"),
                                 counted(model.rails, "rail")));
  }
  if (demand.rails > model.rails) {
    throw InputError(
        fmt::format("the trace sends on nic {}, but the machine has {}; raise machine.rails or leave it out",
                    demand.rails - 1, counted(model.rails, "rail")));
  }
}

}  // namespace

void check_count(std::string_view what, std::int64_t count, std::int64_t limit) {
  if (count > limit) {
    throw InputError(fmt::format("machine: {} {} are past the limit of {}", count, what, limit));
  }
}

Rate usual_rate(const Machine& machine) {
  return machine.link.rate.value_or(machine.loggp.ranges.back().gap_per_byte.value_or(Rate()));
}

std::vector<std::string> assemble(MachineSettings& machine, const Demand& demand, FileCache& files) {
  Notes notes;
  Machine& model = machine.model;
  const std::shared_ptr<const Inventory> inventory =
      machine.topology.type == TopologyType::file ? files.get(machine.topology.file, read_topology_file)
                                                  : nullptr;

  if (!machine.nodes) {
    const std::optional<double> all =
        inventory ? std::optional(static_cast<double>(inventory->nodes.size())) : capacity(machine.topology);
    if (demand.ranks && (machine.hosts.empty() || !all)) {
      machine.nodes = (*demand.ranks - 1) / model.ranks_per_node + 1;
    } else {
      machine.nodes = all ? static_cast<int>(std::clamp(*all - demand.added_nodes, 1.0, 1e9)) : model.nodes;
    }
  }
  const int nodes = *machine.nodes + demand.added_nodes;
  check_count("ranks", std::int64_t{*machine.nodes} * model.ranks_per_node, most_ranks);
  settle_rails(machine, demand, inventory ? inventory->usual_adapters() : 1);
  check_count("NICs", std::int64_t{nodes} * model.rails, most_devices);

  const std::shared_ptr<const Wiring> wiring = in_context("machine.topology", [&] {
    return inventory ? listed(*inventory, machine, nodes, notes) : regular(machine.topology, nodes, notes);
  });
  in_context("machine.routing", [&] { check_routing(*wiring, model.routing); });
  model.fabric =
      in_context("machine", [&] { return std::make_shared<Fabric>(wiring, model.rails, machine.faults); });
  model.nodes = wiring->nodes();
  machine.aggregation_nodes = inventory ? inventory->aggregation_nodes : 0;

  if (const std::optional<Rate>& pace = model.loggp.ranges.back().gap_per_byte;
      pace && model.link.rate && differ(*pace, *model.link.rate)) {
    notes.push_back(
        fmt::format("G is {} and machine.link.rate is {}; the slower sets the pace between two nodes",
                    readable(*pace), readable(*model.link.rate)));
  }
  return notes;
}

}  // namespace hopcast
