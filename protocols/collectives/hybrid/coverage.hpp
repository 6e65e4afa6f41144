#pragma once

#include "models/aggregation/aggregators.hpp"
#include "protocols/runtime/communicator.hpp"

namespace hopcast {

/// Divides a group with one rank on each node into covered ranks, which a tree can reach, and guests.
struct Coverage {
  static constexpr int most_partners = 8;

  /// Null if fewer than two ranks are covered.
  TreeGroup* trees = nullptr;
  std::optional<Context> context;
  /// Ranks within the group, in ascending order.
  std::vector<int> covered;
  std::vector<int> guests;

  /// The number of covered ranks among which each guest can divide its vector.
  int partners() const {
    return guests.empty() ? 1
                          : std::clamp(static_cast<int>(covered.size() / guests.size()), 1, most_partners);
  }
  /// The guests' pieces are numbered guest by guest, and go to the covered ranks in turn.
  int partner_of(int piece) const { return covered[piece % covered.size()]; }
};

}  // namespace hopcast
