#pragma once

#include <deque>
#include <vector>

#include "protocols/communicator.hpp"

namespace hopcast {

/// How a communicator's ranks lie on nodes. Nodes are numbered in the order of their first ranks, which lead
/// them.
struct Hierarchy {
  Hierarchy(const Group& group, const Machine& machine);

  bool has_two_levels() const { return !nodes.empty(); }

  bool one_node = false;
  /// Each node's ranks are consecutive.
  bool consecutive = true;
  /// Every node has as many.
  bool balanced = true;

  // The rest is empty unless there are several nodes, some with several ranks.

  std::deque<Context> nodes;
  std::optional<Context> leaders;
  std::vector<Seat> seats;  ///< Each rank's node, and its rank within that
  /// The ranks, node by node.
  std::vector<int> by_node;
  /// Where each node starts in `by_node`, and then the end.
  std::vector<std::int64_t> starts;
};

}  // namespace hopcast
