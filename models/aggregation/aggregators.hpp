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
  int index;  ///< The switch's index in its wiring
  int groups = 0;
  int streams = 0;
  /// The time by which it has reduced all the operations given to it.
  Time free_at;
};

/// A group's tree on one rail, with the machine's numbers for its links.
struct RailTree : AggregationTree {
  int rail = 0;
  std::vector<Aggregator*> aggregators;  ///< One for each stage

  // The largest values on any member's path to the root.
  int height = 0;  ///< In stages
  Time latency;    ///< Link latency only

  /// The tree's link with the least goodput.
  Link narrowest;
};

/// Ranks on different nodes of one site, with a tree on each rail that reaches them all.
struct TreeGroup {
  std::vector<RankId> members;
  std::vector<RailTree> trees;
  /// The aggregators of all the trees, without duplicates.
  std::vector<Aggregator*> aggregators;
  bool keeps_streams = false;
};

/// Allocates the switches' aggregation resources: groups, which last for the run, and streaming trees.
class Aggregators {
 public:
  Aggregators(Simulator& simulator, const Machine& machine, const Links& links)
      : simulator_(simulator), machine_(machine), links_(links) {}

  // The members' site must have `in_network`.

  /// Reserves a group for the members. Returns null if no rail has a tree for them.
  TreeGroup* reserve(std::vector<RankId> members);
  /// Why `reserve` failed, as text that follows "it needs".
  std::string lack(std::span<const RankId> members);
  /// The indices of the members whose switches could take a group now, on the rail that has the most.
  std::vector<int> within_reach(std::span<const RankId> members);

  /// The name of a switch of the group that has no streaming tree free, if there is one.
  std::optional<std::string> busy_switch(const TreeGroup& group) const;
  /// Takes a streaming tree at each of the group's switches for the rest of the run. They must be free.
  static void keep_streams(TreeGroup& group);
  /// `granted` runs when the group has a streaming tree at all its switches. It takes them all at once, so
  /// groups cannot block each other for good.
  void lock_streams(const TreeGroup& group, Action granted);
  void unlock_streams(const TreeGroup& group);

 private:
  struct Plane {
    std::shared_ptr<const SwitchGraph> graph;
    /// The graph without its slow cables between switches; null if the fabric has no faults.
    std::shared_ptr<const SwitchGraph> healthy;
    std::vector<Aggregator> aggregators;
  };

  const InNetwork& model(RankId rank) const { return *machine_.cluster_of(rank).in_network; }
  const Fabric& fabric(RankId rank) const { return links_.of_site(machine_.site_of(rank)).fabric(); }
  Plane& plane(RankId rank, int rail);
  CableId adapter(RankId rank, int rail) const;
  /// The aggregator of the rank's leaf switch; null if the rank's cable is down.
  const Aggregator* leaf(RankId rank, int rail);
  std::optional<RailTree> build(std::span<const RankId> members, int rail);
  void map_links(RailTree& tree, std::span<const RankId> members) const;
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
