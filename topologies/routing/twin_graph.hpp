#pragma once

#include "topologies/routing/switch_graph.hpp"

namespace hopcast {

/// A graph of switches in which twins are one vertex, a class. Twins are switches with the same neighbours,
/// such as the leaves of a pod. They are equally far from every other switch, so one search serves them all.
class TwinGraph {
 public:
  explicit TwinGraph(const SwitchGraph& graph);

  int classes() const { return static_cast<int>(first_neighbour_.size()) - 1; }
  int class_of(int at) const { return class_of_[at]; }
  std::size_t edges() const { return neighbours_.size() / 2; }

  /// The distance in cables to switch `goal` from the other switches, by class; or SwitchGraph::unreachable.
  std::vector<int> distances_to(int goal) const;
  /// Sets `ways` to the places, among the ports of `at`, of those on a shortest path to `goal`.
  void find_ways(int at, int goal, std::span<const int> distances, std::vector<int>& ways) const;

 private:
  const SwitchGraph& graph_;
  std::vector<int> class_of_;
  /// The neighbours of all classes, and where those of each class start.
  std::vector<int> neighbours_;
  std::vector<std::size_t> first_neighbour_{0};
};

}  // namespace hopcast
