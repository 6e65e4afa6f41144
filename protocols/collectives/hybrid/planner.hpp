#pragma once

#include "protocols/collectives/hybrid/plan.hpp"

namespace hopcast {

/// Keeps the plans of `hybrid`. It takes the communicators of one split to run the same collective at once,
/// and knows of no other traffic.
class Planner {
 public:
  Planner(Services& services, SwitchOffload& sessions) : services_(services), sessions_(sessions) {}

  /// The same for every rank, and for the leaders of the communicator's nodes. The switches must support the
  /// call.
  const Plan& plan(const Communicator& comm, const Call& call);

 private:
  struct Member {
    Contention* rivals;
    const Context* whole;
    const Context* leaders;
    Coverage cover;
    std::map<std::tuple<Collective, Bytes, Bytes>, Plan> plans;  // by size and element too
  };

  /// Of those siblings that span several nodes of the communicator's site.
  std::vector<Member*> enrol(const Communicator& comm);
  void cover(Member& member);
  void meet_siblings(const Communicator& comm, const CostModel& prices);

  Services& services_;
  SwitchOffload& sessions_;
  std::deque<Contention> rivals_;
  std::deque<Member> members_;
  std::unordered_map<const Context*, Member*> by_context_;
};

}  // namespace hopcast
