#pragma once

#include "protocols/runtime/outcome.hpp"

namespace hopcast {

struct Scenario;

/// A timeline that is small enough to draw: the ranks that the critical path visits most, and that path.
struct PathPicture {
  static constexpr int bins = 240;

  struct Lane {
    RankId rank;
    // For each of the equal parts of the run: how much of it the rank's cores compute, and work for the
    // library.
    std::vector<double> computing;
    std::vector<double> in_library;
  };

  /// The timed job's span, in the time of the hops.
  Time start;
  Time end;
  std::vector<Lane> lanes;
  /// Flows between two ranks that follow each other at once are joined.
  std::vector<PathHop> hops;
};

/// Runs the scenario again. `rank` is that at which `path` ends.
PathPicture path_picture(const Scenario& scenario, const Outcome& outcome, std::span<const PathHop> path,
                         RankId rank);

}  // namespace hopcast
