#pragma once

#include "protocols/collectives/hybrid/cost_model.hpp"

namespace hopcast {

/// Expected times of the hosts' algorithms, when all the added groups run the same one at once.
class HostCosts {
 public:
  struct Choice {
    std::string_view algorithm;
    Cost cost;
  };

  void add(const Group& group) { groups_.push_back(&group); }

  /// The algorithm with the least expected time for a barrier, bcast, reduce or allreduce on `group`.
  Choice best(const CostModel& model, Collective operation, const Group& group, Bytes size);

 private:
  enum class Pattern : std::uint8_t { fold, unfold, exchange, tree, ring, double_tree };
  class Formulas;

  /// `distance` is that of an exchange or of a level of a binomial tree.
  const Traffic& traffic(const CostModel& model, Pattern pattern, int distance = 1);
  /// Calls `visit` with each rank to which `rank` sends.
  static void for_peers(Pattern pattern, int distance, int rank, int ranks, const auto& visit);

  std::vector<const Group*> groups_;
  std::map<std::pair<Pattern, int>, Traffic> surveys_;
};

}  // namespace hopcast
