#pragma once

#include <memory>

#include "topologies/shapes/wiring.hpp"

namespace hopcast {

// Regular wirings, whose routes are arithmetic. Nodes fill the switches in order, and may leave some empty.
// Each maker throws InputError if the shape cannot hold the nodes.

std::shared_ptr<const Wiring> make_single_switch(int nodes);

struct FatTreeShape {
  int radix = 36;
  /// A leaf's down ports divided by its up ports.
  double oversubscription = 1;
  /// The number of levels; by default the fewest that hold the nodes.
  std::optional<int> levels;
  std::optional<Rate> uplink_rate;
  /// With this, a leaf has only the uplinks that its oversubscription asks for, and may have ports to spare.
  std::optional<int> nodes_per_leaf;
  /// NIC k of every node is on a leaf of rail k, and the rails share their spines. Otherwise each has its own
  /// tree.
  bool rail_optimised = false;

  int ports_down() const;
  int ports_up() const;
};
std::shared_ptr<const Wiring> make_fat_tree(const FatTreeShape& shape, int nodes);
std::shared_ptr<const Wiring> make_fat_tree(const FatTreeShape& shape, int nodes, int rails);

/// A count that is left out comes from the smallest balanced dragonfly that holds the nodes.
struct DragonflyShape {
  std::optional<int> nodes_per_switch;
  std::optional<int> switches_per_group;
  std::optional<int> global_links;  ///< Per switch
  std::optional<int> groups;
  std::optional<Rate> local_rate;
  std::optional<Rate> global_rate;
  Time global_latency;
  /// The parallel cables between two switches of a row.
  int local_cables = 1;
  /// With several rows, as in Aries, a switch is joined only to those of its own row and its own column.
  int rows = 1;
  int column_cables = 1;
};
std::shared_ptr<const Wiring> make_dragonfly(const DragonflyShape& shape, int nodes);

/// Dragonfly+: each group is a fat tree of two levels, whose spines have the cables to other groups.
struct DragonflyPlusShape {
  int nodes_per_leaf = 20;
  int leaves = 20;  ///< Per group, as are the spines
  int spines = 20;
  int global_links = 20;  ///< Per spine
  /// By default as many as the nodes fill.
  std::optional<int> groups;
  /// Of all cables between switches.
  std::optional<Rate> uplink_rate;
  Time global_latency;
};
std::shared_ptr<const Wiring> make_dragonfly_plus(const DragonflyPlusShape& shape, int nodes);

struct TorusShape {
  /// The switches along each dimension; by default three sizes that are nearly equal.
  std::vector<int> dimensions;
  int nodes_per_switch = 1;
  /// The parallel cables between two neighbours.
  int cables = 1;
};
std::shared_ptr<const Wiring> make_torus(const TorusShape& shape, int nodes);
/// A torus with rings of two, in as many dimensions as the nodes need. The shape's own dimensions are not
/// used.
std::shared_ptr<const Wiring> make_hypercube(TorusShape shape, int nodes);

}  // namespace hopcast
