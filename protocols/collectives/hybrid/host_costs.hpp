#pragma once

#include "protocols/collectives/hybrid/cost_model.hpp"

namespace hopcast {

/// What the hosts' algorithms are expected to take, when some groups all run one at the same time.
class HostCosts {
 public:
  struct Choice {
    std::string_view algorithm;
    Cost cost;
  };

  void add(const Group& group) { groups_.push_back(&group); }

  /// For a barrier, bcast, reduce or allreduce on one of the groups.
  Choice best(const CostModel& prices, Collective operation, const Group& group, Bytes size);

 private:
  enum class Pattern : std::uint8_t { fold, unfold, exchange, tree, ring, double_tree };
  class Formulas;

  /// `distance` is that of an exchange or of a level of a binomial tree.
  const Traffic& traffic(const CostModel& prices, Pattern pattern, int distance = 1);
  /// Those to which a rank sends.
  static void for_peers(Pattern pattern, int distance, int rank, int ranks, const auto& visit);

  std::vector<const Group*> groups_;
  std::map<std::pair<Pattern, int>, Traffic> surveys_;
};

}  // namespace hopcast
