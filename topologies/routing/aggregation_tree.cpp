#include "topologies/routing/aggregation_tree.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace hopcast {
namespace {

/// A search from every leaf would cost leaves times cables. A few that lie far apart stand in for them.
constexpr int sampled_leaves = 6;

int choose_root(const SwitchGraph& graph, const std::set<int>& leaves, const TreeRules& rules) {
  if (leaves.size() == 1) {
    return *leaves.begin();
  }
  std::vector<int> farthest(graph.switches());
  std::vector<int> nearest(graph.switches(), graph.switches());
  for (int sample = 0; sample < std::min<int>(sampled_leaves, static_cast<int>(leaves.size())); ++sample) {
    const std::vector<int> distances =
        graph.distances_to(std::ranges::max(leaves, {}, [&nearest](int leaf) { return nearest[leaf]; }));
    std::ranges::transform(farthest, distances, farthest.begin(), std::ranges::max);
    std::ranges::transform(nearest, distances, nearest.begin(), std::ranges::min);
  }
  std::tuple best(graph.switches(), 0, 0);
  for (int index = 0; index < graph.switches(); ++index) {
    if (const std::optional<int> load = rules.load(index);
        load && nearest[index] != SwitchGraph::unreachable) {
      best = std::min(best, std::tuple(farthest[index], *load, index));
    }
  }
  return std::get<2>(best);
}

/// Grows the branches towards the root, from the farthest switch in.
class Builder {
 public:
  Builder(const SwitchGraph& graph, const TreeRules& rules, const std::set<int>& leaves)
      : graph_(graph), rules_(rules), leaves_(leaves) {
    const int root = choose_root(graph, leaves, rules);
    distances_ = leaves.size() == 1 ? std::vector<int>() : graph.distances_to(root);
  }

  AggregationTree build(std::span<const CableId> adapters) {
    for (const CableId adapter : adapters) {
      open_at(graph_.attachments()[adapter]).push_back(static_cast<int>(tree_.branches.size()));
      tree_.branches.push_back({AggregationTree::no_stage, {forward(adapter)}});
    }
    while (true) {
      auto entry = open_.extract(open_.begin());
      const int at = entry.key().second;
      std::vector<int>& inputs = entry.mapped();
      if (rules_.load(at) && (inputs.size() > 1 || leaves_.contains(at))) {
        do {
          inputs = combine(at, inputs);
        } while (inputs.size() > 1);
      }
      if (open_.empty() && inputs.size() == 1) {
        tree_.branches.back().route.clear();
        return std::move(tree_);
      }
      pass_on(at, inputs);
    }
  }

 private:
  std::pair<int, int> key_of(int at) const { return {distances_.empty() ? 0 : -distances_[at], at}; }
  std::vector<int>& open_at(int at) { return open_[key_of(at)]; }

  /// Combines the inputs in as few parallel stages as the radix allows. Returns the stages' branches.
  std::vector<int> combine(int at, const std::vector<int>& inputs) {
    const std::size_t count = (inputs.size() - 1) / rules_.radix + 1;
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      tree_.branches[inputs[index]].parent =
          static_cast<int>(tree_.stages.size() + index * count / inputs.size());
    }
    std::vector<int> outputs(count);
    for (int& output : outputs) {
      output = static_cast<int>(tree_.branches.size());
      tree_.branches.emplace_back();
      tree_.stages.push_back(at);
    }
    return outputs;
  }

  /// Extends the branches one hop, preferably to a switch that is in the tree, so that paths meet early.
  void pass_on(int at, const std::vector<int>& branches) {
    std::vector<SwitchGraph::Port> ways;
    std::ranges::copy_if(graph_.ports(at), std::back_inserter(ways), [&](const SwitchGraph::Port& port) {
      return distances_[port.peer] < distances_[at];
    });
    std::ranges::rotate(ways, ways.begin() + rules_.turn % std::ssize(ways));
    const SwitchGraph::Port way = std::ranges::min(ways, {}, [this](const SwitchGraph::Port& port) {
      const std::optional<int> load = rules_.load(port.peer);
      return std::tuple(!load, !open_.contains(key_of(port.peer)), load.value_or(0));
    });
    for (const int branch : branches) {
      tree_.branches[branch].route.push_back(way.link);
      open_at(way.peer).push_back(branch);
    }
  }

  const SwitchGraph& graph_;
  const TreeRules& rules_;
  const std::set<int>& leaves_;
  std::vector<int> distances_;
  std::map<std::pair<int, int>, std::vector<int>> open_;  // the branches that have come as far as each switch
  AggregationTree tree_;
};

}  // namespace

std::optional<AggregationTree> build_aggregation_tree(const SwitchGraph& graph,
                                                      std::span<const CableId> adapters,
                                                      const TreeRules& rules) {
  std::set<int> leaves;
  for (const CableId adapter : adapters) {
    const int part = graph.part_of(adapter);
    if (part == SwitchGraph::unreachable || part != graph.part_of(adapters.front()) ||
        !rules.load(graph.attachments()[adapter])) {
      return std::nullopt;
    }
    leaves.insert(graph.attachments()[adapter]);
  }
  return Builder(graph, rules, leaves).build(adapters);
}

}  // namespace hopcast
