#pragma once

#include <deque>
#include <list>
#include <map>

#include "models/network/links.hpp"
#include "sim/kernel/simulator.hpp"
#include "topologies/routing/aggregation_tree.hpp"

namespace hopcast {

/// The part of a switch that aggregates.
struct Aggregator {
  int index;  ///< Of the switch in its wiring
  int groups = 0;
  int streams = 0;
  /// When it has reduced the operations that it has been given.
  Time free_at;
};

/// A group's tree on one rail, with the machine's numbers for its links.
struct RailTree : AggregationTree {
  int rail = 0;
  std::vector<Aggregator*> aggregators;  ///< Of each stage

  // The most on any member's way to the root.
  int height = 0;  ///< In stages
  Time latency;    ///< Of the links alone

  /// Of those with the least goodput.
  Link narrowest;
};

/// Ranks on different nodes of one site, with a tree on each rail that reaches them all.
struct TreeGroup {
  std::vector<RankId> members;
  std::vector<RailTree> trees;
  /// Each once.
  std::vector<Aggregator*> aggregators;
  bool keeps_streams = false;
};

/// Hands out what the switches have for aggregation: groups, which last as long as the run, and streaming
/// trees.
class Aggregators {
 public:
  Aggregators(Simulator& simulator, const Machine& machine, const Links& links)
      : simulator_(simulator), machine_(machine), links_(links) {}

  // The members' site must have `in_network`.

  /// Null if no rail has a tree for them.
  TreeGroup* reserve(std::vector<RankId> members);
  /// Why not. It completes "it needs".
  std::string lack(std::span<const RankId> members);
  /// The places in `members` of those whose switches could take a group now, on the rail with most.
  std::vector<int> within_reach(std::span<const RankId> members);

  /// The name of a switch of the group that has no streaming tree free, if there is one.
  std::optional<std::string> busy_switch(const TreeGroup& group) const;
  /// Takes them for good. They must be free.
  static void keep_streams(TreeGroup& group);
  /// `granted` runs when the group has a streaming tree at all its switches. It takes them all at once, so
  /// groups cannot block each other for good.
  void lock_streams(const TreeGroup& group, Action granted);
  void unlock_streams(const TreeGroup& group);

 private:
  struct Plane {
    std::shared_ptr<const SwitchGraph> graph;
    /// Without the slow cables between switches, if there are any.
    std::shared_ptr<const SwitchGraph> healthy;
    std::vector<Aggregator> aggregators;
  };

  const InNetwork& model(RankId rank) const { return *machine_.cluster_of(rank).in_network; }
  const Fabric& fabric(RankId rank) const { return links_.of_site(machine_.site_of(rank)).fabric(); }
  Plane& plane(RankId rank, int rail);
  CableId adapter(RankId rank, int rail) const;
  /// Null if the rank's cable is down.
  const Aggregator* leaf(RankId rank, int rail);
  std::optional<RailTree> build(std::span<const RankId> members, int rail);
  void lay(RailTree& tree, std::span<const RankId> members) const;
  const Aggregator* first_busy(const TreeGroup& group) const;
  void grant();

  Simulator& simulator_;
  const Machine& machine_;
  const Links& links_;
  std::map<std::pair<int, int>, Plane> planes_;  // by site and plane
  std::deque<TreeGroup> groups_;
  std::list<std::pair<const TreeGroup*, Action>> waiting_;
};

}  // namespace hopcast
