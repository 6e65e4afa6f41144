#include "topologies/analysis/analysis.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "topologies/routing/twin_graph.hpp"

namespace hopcast {
namespace {

void measure_diameter(const SwitchGraph& graph, FabricSummary& summary) {
  constexpr std::size_t most_steps = 1 << 28;
  const TwinGraph twins(graph);
  std::vector<int> adapters_at(graph.switches());
  std::map<int, std::vector<int>> leaves_by_class;
  for (const int at : graph.attachments()) {
    if (at != SwitchGraph::unreachable && ++adapters_at[at] > 1) {
      summary.diameter = std::max(summary.diameter, 2);
    } else if (at != SwitchGraph::unreachable) {
      leaves_by_class[twins.class_of(at)].push_back(at);
    }
  }
  const std::size_t stride =
      leaves_by_class.size() * (twins.edges() + leaves_by_class.size()) / most_steps + 1;
  summary.diameter_is_sampled = summary.diameter_is_sampled || stride > 1;
  for (std::size_t turn = 0; const auto& [own, leaves] : leaves_by_class) {
    if (turn++ % stride != 0) {
      continue;
    }
    const std::vector<int> distances = twins.distances_to(leaves.front());
    for (const auto& [other, unused] : leaves_by_class) {
      if (distances[other] > 0 && (other != own || leaves.size() > 1)) {
        summary.diameter = std::max(summary.diameter, distances[other] + 2);
      }
    }
  }
}

int count_partitions(const Fabric& fabric, const SwitchGraph& graph, int rail) {
  std::set<int> parts;
  int alone = 0;
  for (int node = 0; node < fabric.wiring().nodes(); ++node) {
    const int part = graph.part_of(fabric.wiring().adapter(node, rail));
    alone += part == SwitchGraph::unreachable ? 1 : 0;
    parts.insert(part);
  }
  parts.erase(SwitchGraph::unreachable);
  return static_cast<int>(parts.size()) + alone;
}

double leaf_oversubscription(const Fabric& fabric, Rate usual_rate) {
  const int switches = fabric.wiring().switches();
  std::vector<double> to_nodes(static_cast<std::size_t>(switches) * fabric.planes());
  std::vector<double> to_switches(to_nodes.size());
  fabric.for_each_cable([&](CableId id, int plane, const Cable& cable) {
    const Rate rate = cable.rate.value_or(usual_rate);
    const double bandwidth = fabric.speed(id) * (rate.unlimited() ? 1e18 : rate.bytes_per_second());
    (cable.at_node ? to_nodes : to_switches)[plane * switches + cable.to] += bandwidth;
    if (!cable.at_node) {
      to_switches[plane * switches + cable.from] += bandwidth;
    }
  });
  double worst = 0;
  for (std::size_t at = 0; at < to_nodes.size(); ++at) {
    worst = std::max(worst, to_switches[at] > 0 ? to_nodes[at] / to_switches[at] : 0);
  }
  return worst > 0 ? worst : 1;
}

}  // namespace

FabricSummary count_parts(const Fabric& fabric) {
  FabricSummary summary{.switches = std::int64_t{fabric.wiring().switches()} * fabric.planes()};
  fabric.for_each_cable([&](CableId id, int /*plane*/, const Cable& cable) {
    ++(cable.at_node ? summary.node_cables : summary.switch_cables);
    if (fabric.speed(id) < 1) {
      ++(fabric.speed(id) > 0 ? summary.degraded_cables : summary.down_cables);
    }
  });
  return summary;
}

FabricSummary summarise(const Fabric& fabric, Rate usual_rate) {
  FabricSummary summary = count_parts(fabric);
  for (int plane = 0; plane < (summary.down_cables > 0 ? fabric.planes() : 1); ++plane) {
    const std::shared_ptr<const SwitchGraph> graph = fabric.make_graph(plane);
    measure_diameter(*graph, summary);
    for (int rail = 0; rail < fabric.rails(); ++rail) {
      if (fabric.plane_of(rail) == plane) {
        summary.partitions = std::max(summary.partitions, count_partitions(fabric, *graph, rail));
      }
    }
  }
  summary.oversubscription =
      fabric.wiring().oversubscription(usual_rate).value_or(leaf_oversubscription(fabric, usual_rate));
  return summary;
}

}  // namespace hopcast
