#include "scenarios/machine/cluster_builder.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "sim/units/text.hpp"
#include "topologies/importers/host_list.hpp"
#include "topologies/importers/importers.hpp"
#include "topologies/routing/router.hpp"

namespace hopcast {
namespace {

std::string readable(Rate rate) { return fmt::format("{:.4g} Gb/s", rate.bytes_per_second() * 8e-9); }

bool differ(Rate a, Rate b) {
  return slower(a, b).picoseconds_per_byte() > 1.15 * faster(a, b).picoseconds_per_byte();
}

std::optional<double> shape_capacity(const TopologySettings& topology) {
  const DragonflyShape& dragonfly = topology.dragonfly;
  if (topology.type == TopologyType::dragonfly && dragonfly.groups && dragonfly.nodes_per_switch) {
    return 1.0 * *dragonfly.groups * *dragonfly.nodes_per_switch *
           dragonfly.switches_per_group.value_or(2 * *dragonfly.nodes_per_switch);
  }
  if (const DragonflyPlusShape& plus = topology.dragonfly_plus;
      topology.type == TopologyType::dragonfly_plus && plus.groups) {
    return 1.0 * *plus.groups * plus.leaves * plus.nodes_per_leaf;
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

/// A switch is a crossbar, on which no two flows with different ends meet. Real ones of this size are rare.
void note_crossbar(std::int64_t nodes, std::string_view remedy, Notes& notes) {
  if (nodes > most_ports_of_common_switch) {
    notes.push_back(
        fmt::format("{} nodes share one switch, but common switches have at most {} ports, so a real fabric "
                    "has more hops and may be congested; {}",
                    nodes, most_ports_of_common_switch, remedy));
  }
}

std::shared_ptr<const Wiring> fat_tree(const FatTreeShape& shape, int nodes, int rails, Notes& notes) {
  std::shared_ptr<const Wiring> tree = make_fat_tree(shape, nodes, rails);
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

std::shared_ptr<const Wiring> regular(const TopologySettings& topology, int nodes, int rails, Notes& notes) {
  switch (topology.type) {
    case TopologyType::fat_tree:
      return fat_tree(topology.fat_tree, nodes, rails, notes);
    case TopologyType::dragonfly:
      return make_dragonfly(topology.dragonfly, nodes);
    case TopologyType::torus:
      return make_torus(topology.torus, nodes);
    case TopologyType::dragonfly_plus:
      return make_dragonfly_plus(topology.dragonfly_plus, nodes);
    case TopologyType::hypercube:
      return make_hypercube(topology.torus, nodes);
    default:
      note_crossbar(nodes, "set machine.topology", notes);
      return make_single_switch(nodes);
  }
}

std::shared_ptr<const Wiring> listed(const Inventory& inventory, const ClusterSettings& machine,
                                     const Cluster& model, int nodes, Notes& notes) {
  if (!inventory.sites.empty()) {
    throw InputError(
        fmt::format("{} has sites of its own, so leave out machine.sites", machine.topology.file.string()));
  }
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
  if (adapter == inventory.cables.end()) {  // a file with the adapters' rates is a record of real ports
    std::vector<int> nodes_at(inventory.switches.size() + 1);
    for (const Cable& cable : inventory.cables) {
      nodes_at[cable.to] += cable.at_node ? 1 : 0;
    }
    note_crossbar(std::ranges::max(nodes_at), "list its inner switches in the file", notes);
  }
  const std::optional<Rate>& pace = model.loggp.ranges.back().gap_per_byte;
  if (adapter != inventory.cables.end() && pace && *pace == slower(*pace, *adapter->rate) &&
      differ(*pace, *adapter->rate)) {
    notes.push_back(fmt::format("the file's adapters run at {}, but G holds each to {}",
                                readable(*adapter->rate), readable(*pace)));
  }
  const std::optional<Rate>& usual = model.link.rate;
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

std::vector<bool> named_switches(const Wiring& wiring, const std::vector<std::string>& lists) {
  const Directory directory(wiring);
  std::vector<bool> named(wiring.switches());
  for (const std::string& name : expand_host_list(fmt::to_string(fmt::join(lists, ",")))) {
    const Directory::Entry entry = directory.find(name);
    if (entry.is_node) {
      throw InputError(fmt::format("{} is a node", quote(name)));
    }
    named[entry.index] = true;
  }
  return named;
}

std::vector<bool> covered_switches(const Wiring& wiring, double coverage, Notes& notes) {
  std::set<int> leaves;
  wiring.for_each_cable([&leaves](const Cable& cable) {
    if (cable.at_node) {
      leaves.insert(cable.to);
    }
  });
  const double wanted = coverage * static_cast<double>(leaves.size());
  const std::int64_t count = std::llround(wanted);
  if (std::abs(wanted - static_cast<double>(count)) > 1e-6) {
    notes.push_back(fmt::format("a coverage of {} is rounded to {} of {} switches with nodes", coverage,
                                count, leaves.size()));
  }
  std::vector<bool> covered(wiring.switches(), true);
  std::for_each(std::next(leaves.begin(), count), leaves.end(),
                [&covered](int leaf) { covered[leaf] = false; });
  return covered;
}

}  // namespace

ClusterBuilder::ClusterBuilder(std::string key, ClusterSettings& settings, Cluster& model, FileCache& files)
    : ClusterBuilder(std::move(key), settings, model,
                     settings.topology.type == TopologyType::file
                         ? files.get(settings.topology.file, read_topology_file)
                         : nullptr) {}

ClusterBuilder::ClusterBuilder(std::string key, ClusterSettings& settings, Cluster& model,
                               std::shared_ptr<const Inventory> inventory)
    : key_(std::move(key)), settings_(settings), model_(model), inventory_(std::move(inventory)) {}

std::optional<double> ClusterBuilder::capacity() const {
  return inventory_ ? std::optional(static_cast<double>(inventory_->nodes.size()))
                    : shape_capacity(settings_.topology);
}

std::vector<bool> ClusterBuilder::aggregating_switches(const Wiring& wiring, Notes& notes) const {
  if (settings_.coverage) {
    return covered_switches(wiring, *settings_.coverage, notes);
  }
  if (!settings_.aggregating_switches.empty()) {
    return in_context(key_ + ".in_network.switches",
                      [&] { return named_switches(wiring, settings_.aggregating_switches); });
  }
  std::vector<bool> shown(settings_.aggregation_nodes > 0 ? wiring.switches() : 0);
  for (int index = 0; index < settings_.aggregation_nodes; ++index) {
    shown[inventory_->aggregation_nodes[index]] = true;
  }
  return shown;
}

void ClusterBuilder::build(int nodes, int rails, Notes& notes) const {
  const std::shared_ptr<const Wiring> wiring = in_context(key_ + ".topology", [&] {
    return inventory_ ? listed(*inventory_, settings_, model_, nodes, notes)
                      : regular(settings_.topology, nodes, rails, notes);
  });
  in_context(key_ + ".routing", [&] { check_routing(*wiring, model_.routing); });
  model_.fabric = in_context(key_, [&] { return std::make_shared<Fabric>(wiring, rails, settings_.faults); });
  model_.nodes = wiring->nodes();
  settings_.aggregation_nodes = inventory_ ? static_cast<int>(inventory_->aggregation_nodes.size()) : 0;
  if (model_.in_network) {
    model_.in_network->able = aggregating_switches(*wiring, notes);
  }

  if (model_.multicast && model_.transport == Transport::tcp) {
    notes.emplace_back("TCP joins two ranks, so machine.multicast has no effect");
  }
  if (const std::optional<Rate>& pace = model_.loggp.ranges.back().gap_per_byte;
      pace && model_.link.rate && differ(*pace, *model_.link.rate)) {
    notes.push_back(
        fmt::format("G is {} and machine.link.rate is {}; the slower sets the pace between two nodes",
                    readable(*pace), readable(*model_.link.rate)));
  }
}

}  // namespace hopcast
