#pragma once

#include <map>
#include <vector>

#include "models/network/transfer.hpp"
#include "topologies/shapes/wiring.hpp"

namespace hopcast {

/// A flow's part in a chain of events.
struct PathHop {
  static constexpr std::int64_t none = -1;

  /// The index of the chain's hop before it.
  std::int64_t previous = none;
  /// The flow's bottleneck.
  LinkId link = 0;
  RankId source = 0;
  RankId destination = 0;
  Time start;
  Time end;
  /// The time that the bottleneck has added, by its queue or by being slower than the route's other links.
  Time added;
};

/// Where the critical paths of a run have crossed the network.
struct PathRecord {
  std::vector<PathHop> hops;
  /// For each timed rank, the last hop of the path that ends with it.
  std::vector<std::int64_t> last_hops;
  /// For each link, the payload of the timed job and of each other job.
  std::map<LinkId, std::vector<Bytes>> bytes_by_job;

  /// The hops of a rank's path, in order.
  std::vector<PathHop> path_of(RankId rank) const {
    std::vector<PathHop> path;
    for (std::int64_t hop = last_hops[rank]; hop != PathHop::none; hop = hops[hop].previous) {
      path.push_back(hops[hop]);
    }
    return {path.rbegin(), path.rend()};
  }
};

}  // namespace hopcast
