#pragma once

#include "protocols/collectives/hybrid/plan.hpp"

namespace hopcast {

/// Keeps the plans of `hybrid`. It takes the communicators of one split to run the same collective at once,
/// and knows of no other traffic.
class Planner {
 public:
  Planner(Services& services, SwitchOffload& offload) : services_(services), offload_(offload) {}

  /// Every rank gets the same plan, also among the nodes' leaders. The switches must support the call.
  const Plan& plan(const Communicator& comm, const Call& call);

 private:
  struct Sibling {
    Contention* contention;
    const Context* whole;
    const Context* leaders;
    Coverage cover;
    std::map<std::tuple<Collective, Bytes, Bytes>, Plan> plans;  // by operation, size and element size
  };

  /// Adds each communicator of the same split that spans several nodes of this one's site.
  std::vector<Sibling*> add_siblings(const Communicator& comm);
  void find_coverage(Sibling& sibling);
  void reserve_trees(const Communicator& comm, const CostModel& costs);

  Services& services_;
  SwitchOffload& offload_;
  std::deque<Contention> contentions_;
  std::deque<Sibling> siblings_;
  std::unordered_map<const Context*, Sibling*> by_context_;
};

}  // namespace hopcast
