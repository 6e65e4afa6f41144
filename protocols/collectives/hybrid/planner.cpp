#include "protocols/collectives/hybrid/planner.hpp"

#include "protocols/collectives/hierarchy.hpp"
#include "protocols/collectives/hybrid/autotuner.hpp"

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

void add_guest_pairs(const Coverage& cover, const Group& group, int pieces,
                     std::vector<std::pair<RankId, RankId>>& pairs) {
  for (int piece = 0; piece < std::ssize(cover.guests) * pieces; ++piece) {
    pairs.emplace_back(group[cover.guests[piece / pieces]], group[cover.partner_of(piece)]);
  }
}

}  // namespace

std::vector<Planner::Sibling*> Planner::add_siblings(const Communicator& comm) {
  const Machine& machine = services_.hardware.machine;
  const std::array alone{&comm.context()};
  Split& split = splits_.emplace_back();
  Contention& contention = split.contention;
  std::vector<Sibling*> added;
  for (const Context* context :
       comm.context().siblings.empty() ? std::span<const Context* const>(alone) : comm.context().siblings) {
    const Hierarchy& nodes = context->hierarchy(machine);
    if (nodes.is_undivided || !context->hierarchy(machine, Division::sites).is_undivided ||
        machine.crosses_sites(context->group[0], comm.member(0))) {
      continue;
    }
    Sibling& sibling =
        siblings_.emplace_back(Sibling{&split, context, nodes.leaders ? &*nodes.leaders : context});
    by_context_[sibling.whole] = by_context_[sibling.leaders] = added.emplace_back(&sibling);
    split.groups.push_back(context->group);
    contention.on_all_ranks.add(sibling.whole->group);
    contention.among_leaders.add(sibling.leaders->group);
    std::ranges::for_each(nodes.parts,
                          [&contention](const Context& node) { contention.within_nodes.add(node.group); });
  }
  return added;
}

void Planner::find_coverage(Sibling& sibling) {
  const std::vector<RankId> all = sibling.leaders->group.members();
  Coverage& cover = sibling.cover;
  const std::vector<int> ranks = Group::range(0, static_cast<int>(all.size())).members();
  cover.covered = cover.trees != nullptr ? ranks : services_.hardware.aggregators.within_reach(all);
  std::ranges::set_difference(ranks, cover.covered, std::back_inserter(cover.guests));
  std::vector<RankId> reached(cover.covered.size());
  std::ranges::transform(cover.covered, reached.begin(), [&all](int rank) { return all[rank]; });
  if (reached.size() > 1) {
    cover.trees = offload_.grant(cover.context.emplace(Context{Group::of(std::move(reached))})).group;
  }
}

/// The groups that the switches can take whole come first, as they would without `hybrid`.
void Planner::reserve_trees(const Communicator& comm, const CostModel& costs) {
  const std::vector<Sibling*> siblings = add_siblings(comm);
  for (Sibling* sibling : siblings) {
    sibling->cover.trees = offload_.grant(*sibling->leaders).group;
  }
  std::vector<const TreeGroup*> groups;
  std::vector<std::pair<RankId, RankId>> whole;
  std::vector<std::pair<RankId, RankId>> divided;
  for (Sibling* sibling : siblings) {
    find_coverage(*sibling);
    if (sibling->cover.trees != nullptr) {
      groups.push_back(sibling->cover.trees);
      add_guest_pairs(sibling->cover, sibling->leaders->group, 1, whole);
      add_guest_pairs(sibling->cover, sibling->leaders->group, sibling->cover.partners(), divided);
    }
  }
  Contention& contention = splits_.back().contention;
  const std::optional<Streaming>& streaming =
      services_.hardware.machine.cluster_of(comm.member(0)).in_network->streaming;
  contention.turns =
      streaming && streaming->lock == TreeLock::queue ? count_turns(groups, streaming->trees) : 1;
  contention.sharers = most_on_a_link(groups);
  if (!whole.empty()) {
    contention.visits = costs.survey(whole);
    contention.divided_visits = costs.survey(divided);
  }
}

std::string_view Planner::overruling(Split& split, const CallKey& key, const Call& call,
                                     bool are_trees_taken) {
  if (imposed_) {
    return *imposed_;
  }
  const auto [entry, is_new] = split.winners.try_emplace(key);
  if (is_new && !are_trees_taken && autotuned_ < most_autotuned_calls &&
      is_worth_autotuning(services_.hardware.machine, call)) {
    ++autotuned_;
    entry->second = autotune(services_, split.groups, call);
  }
  return entry->second;
}

const Plan& Planner::plan(const Communicator& comm, const Call& call) {
  const CostModel costs(services_, comm.member(comm.rank()));
  if (!by_context_.contains(&comm.context())) {
    reserve_trees(comm, costs);
  }
  Sibling& sibling = *by_context_.at(&comm.context());
  const CallKey key{call.operation, call.total(), call.element, call.nonblocking};
  const auto [entry, is_new] = sibling.plans.try_emplace(key);
  if (!is_new) {
    return entry->second;
  }
  const Machine& machine = services_.hardware.machine;
  const InNetwork& model = *machine.cluster_of(comm.member(0)).in_network;
  TreeGroup* trees = sibling.cover.trees;
  const bool keeps = model.streaming && model.streaming->lock == TreeLock::keep;
  const bool are_trees_taken =
      keeps && trees != nullptr && services_.hardware.aggregators.busy_switch(*trees);
  if (const std::string_view algorithm = overruling(*sibling.split, key, call, are_trees_taken);
      !algorithm.empty()) {
    return entry->second = {.hosts = algorithm, .text = std::string(algorithm)};
  }
  const bool may_stream = model.streaming && trees != nullptr && !are_trees_taken;
  const std::deque<Context>& nodes = sibling.whole->hierarchy(machine).parts;
  const auto fullest =
      std::ranges::max_element(nodes, {}, [](const Context& node) { return node.group.size(); });
  entry->second =
      best_plan({call, costs, model, sibling.split->contention, sibling.cover, sibling.whole->group,
                 sibling.leaders->group, nodes.empty() ? nullptr : &fullest->group, may_stream});
  if (keeps && may_stream && entry->second.mode == Mode::streaming) {
    Aggregators::keep_streams(*trees);
  }
  return entry->second;
}

}  // namespace hopcast
