#include "protocols/collectives/hybrid/planner.hpp"

#include "protocols/collectives/hierarchy.hpp"

namespace hopcast {
namespace {

/// Each group takes the first turn in which all its switches have a tree free.
int count_turns(std::span<const TreeGroup* const> groups, int trees) {
  std::vector<std::unordered_map<const Aggregator*, int>> turns(1);
  for (const TreeGroup* group : groups) {
    auto turn = std::ranges::find_if(turns, [&](const auto& taken) {
      return std::ranges::none_of(group->aggregators, [&](const Aggregator* each) {
        return taken.contains(each) && taken.at(each) >= trees;
      });
    });
    turn = turn == turns.end() ? turns.emplace(turn) : turn;
    std::ranges::for_each(group->aggregators, [&turn](const Aggregator* each) { ++(*turn)[each]; });
  }
  return static_cast<int>(turns.size());
}

int most_on_a_link(std::span<const TreeGroup* const> groups) {
  std::unordered_map<LinkId, int> counts;
  int most = 1;
  for (const TreeGroup* group : groups) {
    for (const AggregationTree::Branch& branch : group->trees.front().branches) {
      std::ranges::for_each(branch.route,
                            [&](LinkId link) { most = std::max(most, ++counts[cable_of(link)]); });
    }
  }
  return most;
}

void list_visits(const Coverage& cover, const Group& group, int pieces,
                 std::vector<std::pair<RankId, RankId>>& pairs) {
  for (int piece = 0; piece < std::ssize(cover.guests) * pieces; ++piece) {
    pairs.emplace_back(group[cover.guests[piece / pieces]], group[cover.partner_of(piece)]);
  }
}

}  // namespace

std::vector<Planner::Member*> Planner::enrol(const Communicator& comm) {
  const Machine& machine = services_.hardware.machine;
  const std::array alone{&comm.context()};
  Contention& rivals = rivals_.emplace_back();
  std::vector<Member*> enrolled;
  for (const Context* context :
       comm.context().siblings.empty() ? std::span<const Context* const>(alone) : comm.context().siblings) {
    const Hierarchy& nodes = context->hierarchy(machine);
    if (nodes.is_undivided || !context->hierarchy(machine, Division::sites).is_undivided ||
        machine.crosses_sites(context->group[0], comm.member(0))) {
      continue;
    }
    Member& member =
        members_.emplace_back(Member{&rivals, context, nodes.leaders ? &*nodes.leaders : context});
    by_context_[member.whole] = by_context_[member.leaders] = enrolled.emplace_back(&member);
    rivals.on_all_ranks.add(member.whole->group);
    rivals.among_leaders.add(member.leaders->group);
    std::ranges::for_each(nodes.parts,
                          [&rivals](const Context& node) { rivals.within_nodes.add(node.group); });
  }
  return enrolled;
}

void Planner::cover(Member& member) {
  const std::vector<RankId> all = member.leaders->group.members();
  Coverage& cover = member.cover;
  cover.covered = cover.trees != nullptr ? Group::range(0, static_cast<int>(all.size())).members()
                                         : services_.hardware.aggregators.within_reach(all);
  std::ranges::set_difference(Group::range(0, static_cast<int>(all.size())).members(), cover.covered,
                              std::back_inserter(cover.guests));
  std::vector<RankId> reached(cover.covered.size());
  std::ranges::transform(cover.covered, reached.begin(), [&all](int rank) { return all[rank]; });
  if (reached.size() > 1) {
    cover.trees = sessions_.grant(cover.context.emplace(Context{Group::of(std::move(reached))})).group;
  }
}

/// The groups that the switches can take whole come first, as they would without `hybrid`.
void Planner::meet_siblings(const Communicator& comm, const CostModel& prices) {
  const std::vector<Member*> family = enrol(comm);
  for (Member* member : family) {
    member->cover.trees = sessions_.grant(*member->leaders).group;
  }
  std::vector<const TreeGroup*> groups;
  std::vector<std::pair<RankId, RankId>> visits;
  std::vector<std::pair<RankId, RankId>> divided_visits;
  for (Member* member : family) {
    cover(*member);
    if (member->cover.trees != nullptr) {
      groups.push_back(member->cover.trees);
      list_visits(member->cover, member->leaders->group, 1, visits);
      list_visits(member->cover, member->leaders->group, member->cover.partners(), divided_visits);
    }
  }
  Contention& rivals = rivals_.back();
  const std::optional<Streaming>& streaming =
      services_.hardware.machine.cluster_of(comm.member(0)).in_network->streaming;
  rivals.turns = streaming && streaming->lock == TreeLock::queue ? count_turns(groups, streaming->trees) : 1;
  rivals.sharers = most_on_a_link(groups);
  if (!visits.empty()) {
    rivals.visits = prices.survey(visits);
    rivals.divided_visits = prices.survey(divided_visits);
  }
}

const Plan& Planner::plan(const Communicator& comm, const Call& call) {
  const CostModel prices(services_, comm.member(comm.rank()));
  if (!by_context_.contains(&comm.context())) {
    meet_siblings(comm, prices);
  }
  Member& member = *by_context_.at(&comm.context());
  const auto [entry, is_new] = member.plans.try_emplace({call.operation, call.total(), call.element});
  if (!is_new) {
    return entry->second;
  }
  const Machine& machine = services_.hardware.machine;
  const InNetwork& model = *machine.cluster_of(comm.member(0)).in_network;
  TreeGroup* trees = member.cover.trees;
  const bool keeps = model.streaming && model.streaming->lock == TreeLock::keep;
  const bool may_stream =
      model.streaming && trees != nullptr && !(keeps && services_.hardware.aggregators.busy_switch(*trees));
  const std::deque<Context>& nodes = member.whole->hierarchy(machine).parts;
  const auto fullest =
      std::ranges::max_element(nodes, {}, [](const Context& node) { return node.group.size(); });
  entry->second = best_plan({call, prices, model, *member.rivals, member.cover, member.whole->group,
                             member.leaders->group, nodes.empty() ? nullptr : &fullest->group, may_stream});
  if (keeps && may_stream && entry->second.mode == Mode::streaming) {
    Aggregators::keep_streams(*trees);
  }
  return entry->second;
}

}  // namespace hopcast
