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
  /// The vector's first bytes.
  Bytes by_switches;
  /// In which those go, so that the guests' messages overlap the switches' work.
  int segments = 1;
  /// Into which a guest divides each.
  int pieces = 1;
  /// The algorithm for the rest, if any is left.
  std::string_view hosts;
  /// If it is for the nodes' leaders: the algorithms within the nodes.
  std::optional<LevelSteps> levels;

  Time expected;
  /// For people.
  std::string text;
};

/// What groups that run a collective at the same time do to each other.
struct Contention {
  HostCosts on_all_ranks;
  HostCosts among_leaders;
  HostCosts within_nodes;
  /// How many must take turns on the streaming trees.
  int turns = 1;
  /// The most trees on one link.
  int sharers = 1;
  /// From guests to their partners: whole, and in pieces.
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
  /// Null if no ranks share one.
  const Group* fullest_node;
  bool may_stream;
};

/// The one that is expected to end first.
Plan best_plan(const PlanInputs& given);

}  // namespace hopcast
