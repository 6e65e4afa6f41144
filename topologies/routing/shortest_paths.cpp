#include "topologies/routing/shortest_paths.hpp"

#include <algorithm>

namespace hopcast {

void ShortestPaths::path(CableId source, CableId destination, Selector& selector, Route& route) {
  constexpr std::size_t most_kept = 1 << 26;
  const int goal = graph_.attachments()[destination];
  if (!distances_.contains(goal)) {
    if (distances_.size() * graph_.switches() > most_kept) {
      distances_.clear();
    }
    distances_.emplace(goal, graph_.distances_to(goal));
  }
  const std::vector<int>& distance = distances_[goal];
  for (int at = graph_.attachments()[source]; at != goal;) {
    options_.clear();
    std::ranges::copy_if(graph_.ports(at), std::back_inserter(options_),
                         [&](const SwitchGraph::Port& port) { return distance[port.peer] < distance[at]; });
    const SwitchGraph::Port& port = options_[selector.choose(static_cast<int>(options_.size()))];
    route.push_back(port.link);
    at = port.peer;
  }
}

}  // namespace hopcast
