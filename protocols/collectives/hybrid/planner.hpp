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

  /// For a trial run: every plan is this algorithm, or the cost model's if the name is empty.
  void impose(std::string_view algorithm) { imposed_ = algorithm; }

 private:
  /// A call's operation, size and element size, and whether it is non-blocking.
  using CallKey = std::tuple<Collective, Bytes, Bytes, bool>;

  /// The communicators that run a collective at the same time.
  struct Split {
    Contention contention;
    std::vector<Group> groups;
    /// What `autotune` has found.
    std::map<CallKey, std::string_view> winners;
  };
  struct Sibling {
    Split* split;
    const Context* whole;
    const Context* leaders;
    Coverage cover;
    std::map<CallKey, Plan> plans;
  };

  /// Adds each communicator of the same split that spans several nodes of this one's site.
  std::vector<Sibling*> add_siblings(const Communicator& comm);
  void find_coverage(Sibling& sibling);
  void reserve_trees(const Communicator& comm, const CostModel& costs);
  /// The algorithm that takes the place of the cost model's plan; empty if none does. A trial run
  /// has the switches to itself, so none is made if `are_trees_taken`.
  std::string_view overruling(Split& split, const CallKey& key, const Call& call, bool are_trees_taken);

  Services& services_;
  SwitchOffload& offload_;
  std::optional<std::string_view> imposed_;
  int autotuned_ = 0;
  std::deque<Split> splits_;
  std::deque<Sibling> siblings_;
  std::unordered_map<const Context*, Sibling*> by_context_;
};

}  // namespace hopcast
