#pragma once

#include <deque>
#include <span>
#include <vector>

#include "sim/kernel/indexed_heap.hpp"
#include "sim/kernel/intrusive_hash.hpp"
#include "sim/kernel/simulator.hpp"
#include "topologies/shapes/wiring.hpp"

namespace hopcast {

/// Serves flows as fluids at max-min fair rates (Bertsekas and Gallager, Data Networks, section 6.5).
///
/// Each flow has one bottleneck: a full link on which no flow is faster. A link divides what the other flows
/// leave of it equally among those whose bottleneck it is. It counts what each of them has been served on one
/// virtual clock, so a new rate costs it nothing for each flow. It books that rate on their other links only
/// when it has drifted past a tolerance, which keeps a change local. The tolerance is 1/256, and grows to
/// 1/16 on a link with many flows.
///
/// Flows of one size over the same links always have the same rate, and end in the order of their starts.
/// They are handled as one class, so the many ranks of two nodes cost no more than one pair.
class FairShares {
 public:
  /// A link that a flow crosses, and the picoseconds that a unit of the flow occupies it. That is above 0.
  struct Demand {
    LinkId link;
    double cost;
  };
  struct Share;

  /// What a newcomer finds at a link.
  struct Contention {
    /// The flows that keep the link full; 0 if it has time to spare.
    std::size_t flows = 0;
    /// The link's time for all that the flows whose bottleneck it is have yet to send.
    Time work;
    /// The part of that which has piled up before it, if nothing limited that.
    Time queue;
  };

  FairShares(Simulator& simulator, std::size_t links) : simulator_(simulator), states_(links) {}

  /// Starts a flow of `amount` units over distinct links, which are in the order of its route. Its sender has
  /// `backlog` more units ready. The share is valid until `served` returns.
  const Share& start(std::span<const Demand> route, double amount, double backlog, Action served);

  /// Takes some of the link's time from the flows whose bottleneck it is.
  void interrupt(LinkId link, Time duration);

  /// The units that the flow has yet to be served.
  double left(const Share& share) const;
  static LinkId bottleneck(const Share& share);
  Contention contention(LinkId link) const;

 private:
  struct LinkState;
  struct FlowClass;
  struct Crossing {
    LinkState* link;
    FlowClass* flows;
    double cost;
    std::uint32_t place = 0;
  };
  struct LinkState {
    LinkId id = 0;
    /// The classes whose bottleneck it is, by the virtual time at which their first flows end.
    IndexedHeap<Crossing> own;
    /// The other classes, the fastest first.
    IndexedHeap<Crossing> others;
    int own_flows = 0;
    int other_flows = 0;
    double own_cost = 0;
    double others_cost = 0;
    /// The share of its time that the others' booked rates take.
    double others_load = 0;
    /// The sum over its own flows of the cost times the virtual time at which their backlog ends.
    double own_work = 0;
    /// The units in a picosecond of each of its own flows, and what their other links have booked for that.
    double rate = 0;
    double booked = 0;
    double virtual_time = 0;
    /// The work that would have piled up before it, if nothing limited that.
    double piled = 0;
    Time clock_read_at;
    Time alarm = Time::max();
    int visits = 0;
    bool is_unsettled = false;
  };

  LinkState& state_of(LinkId link);
  double virtual_time_of(const LinkState& link) const;
  double work_of(const LinkState& link) const;
  double piled_at(const LinkState& link) const;
  void advance(LinkState& link) const;

  static std::uint64_t key_of(const FlowClass& flows);
  FlowClass& class_of(std::span<const Demand> route, double amount);
  void place(FlowClass& flows);
  void dissolve(FlowClass& flows);
  void count(const Share& share, int change);

  void join_own(Crossing& crossing, double served);
  double leave_own(Crossing& crossing);
  static void join_others(Crossing& crossing);
  static void leave_others(Crossing& crossing);
  void book(FlowClass& flows, double rate);

  void unsettle(LinkState& link);
  void unsettle_if_full(LinkState& link);
  void settle();
  void rebalance(LinkState& link);
  void set_alarm(LinkState& link);
  void ring(LinkState& link);
  void release_if_idle(LinkState& link);

  Simulator& simulator_;
  std::vector<LinkState*> states_;  // null for a link without flows
  std::deque<LinkState> storage_;
  std::vector<LinkState*> spare_;
  std::vector<LinkState*> unsettled_;
  IntrusiveHash<FlowClass, key_of> classes_;
  std::vector<FlowClass*> moved_;
  std::vector<FlowClass*> dissolved_;
  std::vector<Share*> ended_;
};

}  // namespace hopcast
