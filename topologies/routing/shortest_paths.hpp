#pragma once

#include "topologies/routing/switch_graph.hpp"

namespace hopcast {

class TwinGraph;

/// Every shortest path of a graph, searched for each destination when it is first asked for.
class ShortestPaths {
 public:
  explicit ShortestPaths(const SwitchGraph& graph) : graph_(graph) {}

  /// Appends the links between the switches of two adapters that reach each other.
  void path(CableId source, CableId destination, Selector& selector, Route& route);

 private:
  const SwitchGraph& graph_;
  std::shared_ptr<const TwinGraph> twins_;               // made for the first path, since many runs need none
  std::unordered_map<int, std::vector<int>> distances_;  // by the class of the goal
  std::vector<int> ways_;
};

}  // namespace hopcast
