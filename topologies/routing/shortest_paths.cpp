#include "topologies/routing/shortest_paths.hpp"

#include "topologies/routing/twin_graph.hpp"

namespace hopcast {

void ShortestPaths::path(CableId source, CableId destination, Selector& selector, Route& route) {
  constexpr std::size_t most_kept = 1 << 26;
  if (!twins_) {
    twins_ = std::make_shared<TwinGraph>(graph_);
  }
  const int goal = graph_.attachments()[destination];
  if (!distances_.contains(twins_->class_of(goal))) {
    if (distances_.size() * twins_->classes() > most_kept) {
      distances_.clear();
    }
    distances_.emplace(twins_->class_of(goal), twins_->distances_to(goal));
  }
  const std::vector<int>& distances = distances_[twins_->class_of(goal)];
  for (int at = graph_.attachments()[source]; at != goal;) {
    twins_->find_ways(at, goal, distances, ways_);
    const SwitchGraph::Port& port = graph_.ports(at)[ways_[selector.choose(static_cast<int>(ways_.size()))]];
    route.push_back(port.link);
    at = port.peer;
  }
}

}  // namespace hopcast
