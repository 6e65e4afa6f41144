#pragma once

#include <deque>
#include <vector>

#include "protocols/runtime/communicator.hpp"

namespace hopcast {

/// How a communicator's ranks divide into parts. Parts are numbered in the order of their first ranks, which
/// lead them.
struct Hierarchy {
  struct Place {
    int part;
    int slot;  ///< The rank within the part
  };

  Hierarchy(const Group& group, const Machine& machine, Division division);

  bool has_two_levels() const { return !parts.empty(); }
  int size_of(int part) const { return parts[part].group.size(); }
  int rank_at(int part, int slot) const { return by_part[starts[part] + slot]; }

  bool is_undivided = false;
  /// Each part's ranks are consecutive.
  bool consecutive = true;
  /// Every part has the same number of ranks.
  bool balanced = true;

  // The rest is empty if there is one part, or if the parts are nodes of one rank each.

  std::deque<Context> parts;
  std::optional<Context> leaders;
  std::vector<Place> places;  ///< One for each rank
  /// The ranks, part by part.
  std::vector<int> by_part;
  /// Where each part starts in `by_part`, and then the end.
  std::vector<std::int64_t> starts;
};

}  // namespace hopcast
