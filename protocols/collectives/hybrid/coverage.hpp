#pragma once

#include "models/aggregation/aggregators.hpp"
#include "protocols/runtime/communicator.hpp"

namespace hopcast {

/// Of a group with one rank on each node: those that the switches reach and can afford, and the rest, their
/// guests.
struct Coverage {
  static constexpr int most_partners = 8;

  /// Null if fewer than two are covered.
  TreeGroup* trees = nullptr;
  std::optional<Context> context;
  /// Ranks of the group, rising.
  std::vector<int> covered;
  std::vector<int> guests;

  /// Among how many covered ranks a guest can divide a vector, so that none has more to do than it must.
  int partners() const {
    return guests.empty() ? 1
                          : std::clamp(static_cast<int>(covered.size() / guests.size()), 1, most_partners);
  }
  /// The guests' pieces are numbered guest by guest, and go to the covered ranks in turn.
  int partner_of(int piece) const { return covered[piece % covered.size()]; }
};

}  // namespace hopcast
