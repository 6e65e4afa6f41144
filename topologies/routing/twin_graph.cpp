#include "topologies/routing/twin_graph.hpp"

#include <boost/container_hash/hash.hpp>

#include <algorithm>

namespace hopcast {
namespace {

/// The labels of the switches that `at` is cabled to, rising, and each once.
std::vector<int> neighbour_labels(const SwitchGraph& graph, int at, const auto& label) {
  std::vector<int> labels;
  for (const SwitchGraph::Port& port : graph.ports(at)) {
    if (port.peer != at) {
      labels.push_back(label(port.peer));
    }
  }
  std::ranges::sort(labels);
  labels.erase(std::ranges::unique(labels).begin(), labels.end());
  return labels;
}

}  // namespace

TwinGraph::TwinGraph(const SwitchGraph& graph) : graph_(graph) {
  std::unordered_map<std::vector<int>, int, boost::hash<std::vector<int>>> class_with;
  std::vector<int> first_members;
  for (int at = 0; at < graph.switches(); ++at) {
    const std::vector<int> peers = neighbour_labels(graph, at, std::identity());
    const auto unused = static_cast<int>(first_members.size());
    class_of_.push_back(peers.empty() ? unused : class_with.try_emplace(peers, unused).first->second);
    if (class_of_.back() == unused) {
      first_members.push_back(at);
    }
  }
  for (const int at : first_members) {
    std::ranges::copy(neighbour_labels(graph, at, [this](int peer) { return class_of_[peer]; }),
                      std::back_inserter(neighbours_));
    first_neighbour_.push_back(neighbours_.size());
  }
}

std::vector<int> TwinGraph::distances_to(int goal) const {
  std::vector<int> distances(classes(), SwitchGraph::unreachable);
  std::vector<int> queue{class_of_[goal]};
  distances[queue.front()] = 0;
  for (std::size_t head = 0; head < queue.size(); ++head) {
    const int from = queue[head];
    for (std::size_t edge = first_neighbour_[from]; edge < first_neighbour_[from + 1]; ++edge) {
      if (const int to = neighbours_[edge]; distances[to] == SwitchGraph::unreachable) {
        distances[to] = distances[from] + 1;
        queue.push_back(to);
      }
    }
  }
  distances[queue.front()] = queue.size() > 1 ? 2 : SwitchGraph::unreachable;  // by way of any neighbour
  return distances;
}

void TwinGraph::find_ways(int at, int goal, std::span<const int> distances, std::vector<int>& ways) const {
  ways.clear();
  const std::span<const SwitchGraph::Port> ports = graph_.ports(at);
  const int distance = distances[class_of_[at]];
  if (distance == 1 && graph_.ports(goal).size() < ports.size()) {
    // A spine may have thousands of ports, so its cables to a leaf are sought from the leaf's side.
    for (const SwitchGraph::Port& back : graph_.ports(goal)) {
      if (back.peer == at) {
        const auto port =
            std::ranges::lower_bound(ports, forward(cable_of(back.link)), {}, &SwitchGraph::Port::link);
        ways.push_back(static_cast<int>(port - ports.begin()));
      }
    }
    return;
  }
  for (int place = 0; place < std::ssize(ports); ++place) {
    if (const int peer = ports[place].peer; peer == goal || distances[class_of_[peer]] < distance) {
      ways.push_back(place);
    }
  }
}

}  // namespace hopcast
