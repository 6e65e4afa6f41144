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

  int ports_down() const;
  int ports_up() const { return radix - ports_down(); }
};
std::shared_ptr<const Wiring> make_fat_tree(const FatTreeShape& shape, int nodes);

/// A count that is left out comes from the smallest balanced dragonfly that holds the nodes.
struct DragonflyShape {
  std::optional<int> nodes_per_switch;
  std::optional<int> switches_per_group;
  std::optional<int> global_links;  ///< Per switch
  std::optional<int> groups;
  std::optional<Rate> local_rate;
  std::optional<Rate> global_rate;
  Time global_latency;
};
std::shared_ptr<const Wiring> make_dragonfly(const DragonflyShape& shape, int nodes);

struct TorusShape {
  /// The switches along each dimension; by default three sizes that are nearly equal.
  std::vector<int> dimensions;
  int nodes_per_switch = 1;
};
std::shared_ptr<const Wiring> make_torus(const TorusShape& shape, int nodes);

}  // namespace hopcast
