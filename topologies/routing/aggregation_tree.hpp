#pragma once

#include "topologies/routing/switch_graph.hpp"

namespace hopcast {

/// Where the contributions of some nodes are combined, and the links that take them there.
struct AggregationTree {
  static constexpr int no_stage = -1;

  /// The path from a member or a stage up to the next stage. It is empty between two stages of one switch.
  struct Branch {
    int parent = no_stage;
    Route route;
  };

  /// The members' branches in their order, and then the stages' branches.
  std::vector<Branch> branches;
  /// The switch of each stage. A stage comes after its inputs, so the last is the root.
  std::vector<int> stages;

  int members() const { return static_cast<int>(branches.size() - stages.size()); }
};

struct TreeRules {
  /// The most inputs of one stage.
  int radix;
  /// How many trees a switch has already; nothing if it cannot take this one.
  std::function<std::optional<int>(int)> load;
  /// Rotates the choice among equal cables, so that successive trees take different ones.
  int turn = 0;
};

/// A tree of shortest paths to the switch that is nearest to all members, and among those the least loaded.
/// Each member's own switch combines, and so does every other that can, where paths meet. The rest forward.
///
/// There is none if a member's switch cannot take it, or if the members do not reach each other.
std::optional<AggregationTree> build_aggregation_tree(const SwitchGraph& graph,
                                                      std::span<const CableId> adapters,
                                                      const TreeRules& rules);

}  // namespace hopcast
