#pragma once

#include "protocols/collectives/hybrid/coverage.hpp"
#include "protocols/collectives/hybrid/host_costs.hpp"
#include "protocols/collectives/levels.hpp"

namespace hopcast {

/// How a group runs one collective.
struct Plan {
  /// Null if the switches take no part.
  const Coverage* cover = nullptr;
  Mode mode = Mode::low_latency;
  /// The size of the vector's first part, which the switches take.
  Bytes by_switches;
  /// That part goes in this many segments, so that the guests' messages overlap the switches' work.
  int segments = 1;
  /// A guest divides each segment into this many pieces.
  int pieces = 1;
  /// The plain algorithm for the rest of the vector; empty if there is no rest.
  std::string_view hosts;
  /// The algorithms within the nodes, if the plan is for the nodes' leaders.
  std::optional<LevelSteps> levels;

  Time expected;
  /// The plan as the `tuning` column shows it.
  std::string text;
};

/// The contention among groups that run a collective at the same time.
struct Contention {
  HostCosts on_all_ranks;
  HostCosts among_leaders;
  HostCosts within_nodes;
  /// The number of turns that the groups need on the streaming trees.
  int turns = 1;
  /// The most trees on one link.
  int sharers = 1;
  /// The messages from guests to their partners: whole, and in pieces.
  Traffic visits;
  Traffic divided_visits;
};

/// All that a plan depends on.
struct PlanInputs {
  const Call& call;
  const CostModel& prices;
  const InNetwork& model;
  Contention& rivals;
  const Coverage& cover;
  const Group& ranks;
  const Group& leaders;
  /// Null if no ranks share a node.
  const Group* fullest_node;
  bool may_stream;
};

/// The plan with the least expected time.
Plan best_plan(const PlanInputs& given);

}  // namespace hopcast
