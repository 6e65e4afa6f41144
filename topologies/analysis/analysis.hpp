#pragma once

#include "topologies/shapes/fabric.hpp"

namespace hopcast {

/// A fabric's size and shape. Counts are over all rails.
struct FabricSummary {
  std::int64_t switches = 0;
  std::int64_t node_cables = 0;
  std::int64_t switch_cables = 0;
  std::int64_t degraded_cables = 0;
  std::int64_t down_cables = 0;
  /// The most cables on a shortest route between two nodes that reach each other.
  int diameter = 0;
  /// The fabric is too large to search from every switch, so the diameter may be greater.
  bool diameter_is_sampled = false;
  /// The number of groups of nodes that reach each other, on the worst rail.
  int partitions = 1;
  /// The shape's own measure, or else the worst ratio of a switch's bandwidth to nodes over that to switches.
  double oversubscription = 1;
};

/// Fills in only the counts of switches and cables, which take no search.
FabricSummary count_parts(const Fabric& fabric);
/// `usual_rate` is that of the cables that have none of their own.
FabricSummary summarise(const Fabric& fabric, Rate usual_rate);

/// The fabric in Graphviz's DOT language. The DOT importer reads it back.
std::string draw(const Fabric& fabric, std::optional<Rate> usual_rate);

}  // namespace hopcast
