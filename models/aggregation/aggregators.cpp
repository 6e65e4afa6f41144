#include "models/aggregation/aggregators.hpp"

#include <fmt/format.h>

#include <unordered_set>

namespace hopcast {
namespace {

bool is_able(const InNetwork& model, const Aggregator& aggregator) {
  return model.able.empty() || model.able[aggregator.index];
}

bool has_room(const InNetwork& model, const Aggregator* aggregator) {
  return aggregator != nullptr && is_able(model, *aggregator) && aggregator->groups < model.groups;
}

void add_streams(const TreeGroup& group, int count) {
  for (Aggregator* aggregator : group.aggregators) {
    aggregator->streams += count;
  }
}

}  // namespace

Aggregators::Plane& Aggregators::plane(RankId rank, int rail) {
  const int number = fabric(rank).plane_of(rail);
  Plane& known = planes_[{machine_.site_of(rank), number}];
  if (!known.graph) {
    const Fabric& own = fabric(rank);
    known.graph = own.make_graph(number);
    if (own.has_faults()) {
      known.healthy = std::make_shared<SwitchGraph>(own.wiring(), [&](CableId id) {
        const double speed = own.speed(number * own.cables_in_plane() + id);
        return id < known.graph->attachments().size() ? speed > 0 : speed >= 1;
      });
    }
    for (int index = 0; index < known.graph->switches(); ++index) {
      known.aggregators.push_back({index});
    }
  }
  return known;
}

CableId Aggregators::adapter(RankId rank, int rail) const {
  return fabric(rank).wiring().adapter(machine_.node_in_site(rank), rail);
}

const Aggregator* Aggregators::leaf(RankId rank, int rail) {
  const Plane& own = plane(rank, rail);
  const int index = own.graph->attachments()[adapter(rank, rail)];
  return index == SwitchGraph::unreachable ? nullptr : &own.aggregators[index];
}

/// Renumbers the tree's links for the machine, adds the members' buses, and measures the tree.
void Aggregators::map_links(RailTree& tree, std::span<const RankId> members) const {
  const ClusterLinks& own = links_.of_site(machine_.site_of(members.front()));
  const LinkId first =
      own.first_link() + forward(own.fabric().plane_of(tree.rail) * own.fabric().cables_in_plane());
  std::vector<std::pair<int, Time>> below(tree.stages.size());
  for (int index = 0; index + 1 < std::ssize(tree.branches); ++index) {
    Route& route = tree.branches[index].route;
    std::ranges::for_each(route, [first](LinkId& link) { link += first; });
    if (index < tree.members() && own.has_buses()) {
      route.insert(route.begin(), own.bus_to_nic(machine_.node_in_site(members[index]), tree.rail));
    }
    auto [height, latency] = index < tree.members() ? std::pair<int, Time>() : below[index - tree.members()];
    for (const LinkId link : route) {
      latency += links_[link].latency;
      tree.narrowest = std::ranges::max(links_[link], tree.narrowest, {},
                                        [](const Link& each) { return each.goodput.picoseconds_per_byte(); });
    }
    std::pair<int, Time>& above = below[tree.branches[index].parent];
    above = {std::max(above.first, height + 1), std::max(above.second, latency)};
  }
  std::tie(tree.height, tree.latency) = below.back();
}

std::optional<RailTree> Aggregators::build(std::span<const RankId> members, int rail) {
  const InNetwork& limits = model(members.front());
  Plane& own = plane(members.front(), rail);
  std::vector<CableId> adapters(members.size());
  std::ranges::transform(members, adapters.begin(), [&](RankId member) { return adapter(member, rail); });
  const auto load = [&](int index) {
    return has_room(limits, &own.aggregators[index]) ? std::optional(own.aggregators[index].groups)
                                                     : std::nullopt;
  };
  const TreeRules rules{limits.radix, load, static_cast<int>(groups_.size()) + rail};
  std::optional<AggregationTree> shape =
      own.healthy ? build_aggregation_tree(*own.healthy, adapters, rules) : std::nullopt;
  shape = shape ? shape : build_aggregation_tree(*own.graph, adapters, rules);
  if (!shape) {
    return std::nullopt;
  }
  RailTree tree{std::move(*shape), rail};
  std::ranges::transform(tree.stages, std::back_inserter(tree.aggregators),
                         [&own](int index) { return &own.aggregators[index]; });
  map_links(tree, members);
  return tree;
}

TreeGroup* Aggregators::reserve(std::vector<RankId> members) {
  TreeGroup group{std::move(members)};
  for (int rail = 0; rail < machine_.rails; ++rail) {
    if (std::optional<RailTree> tree = build(group.members, rail)) {
      group.trees.push_back(std::move(*tree));
    }
  }
  std::unordered_set<const Aggregator*> seen;
  for (const RailTree& tree : group.trees) {
    std::ranges::copy_if(tree.aggregators, std::back_inserter(group.aggregators),
                         [&seen](const Aggregator* each) { return seen.insert(each).second; });
  }
  for (Aggregator* aggregator : group.aggregators) {
    ++aggregator->groups;
  }
  return group.trees.empty() ? nullptr : &groups_.emplace_back(std::move(group));
}

std::string Aggregators::lack(std::span<const RankId> members) {
  const InNetwork& limits = model(members.front());
  for (const RankId member : members) {
    if (const Aggregator* own = leaf(member, 0); own != nullptr && !has_room(limits, own)) {
      const std::string name = fabric(member).wiring().switch_name(own->index);
      return is_able(limits, *own) ? fmt::format("a free group at every switch, and {} has all its {} in use",
                                                 name, limits.groups)
                                   : fmt::format("every node's switch to aggregate, and {} cannot", name);
    }
  }
  return "a rail that joins all its nodes";
}

std::vector<int> Aggregators::within_reach(std::span<const RankId> members) {
  std::vector<int> most;
  for (int rail = 0; rail < machine_.rails; ++rail) {
    std::vector<int> places;
    for (int place = 0; place < std::ssize(members); ++place) {
      if (has_room(model(members[place]), leaf(members[place], rail))) {
        places.push_back(place);
      }
    }
    most = places.size() > most.size() ? places : most;
  }
  return most;
}

const Aggregator* Aggregators::first_busy(const TreeGroup& group) const {
  const int trees = model(group.members.front()).streaming->trees;
  const auto busy = std::ranges::find_if(group.aggregators,
                                         [trees](const Aggregator* each) { return each->streams >= trees; });
  return busy == group.aggregators.end() ? nullptr : *busy;
}

std::optional<std::string> Aggregators::busy_switch(const TreeGroup& group) const {
  const Aggregator* busy = group.keeps_streams ? nullptr : first_busy(group);
  return busy == nullptr ? std::nullopt
                         : std::optional(fabric(group.members.front()).wiring().switch_name(busy->index));
}

void Aggregators::keep_streams(TreeGroup& group) {
  if (!group.keeps_streams) {
    add_streams(group, 1);
    group.keeps_streams = true;
  }
}

void Aggregators::lock_streams(const TreeGroup& group, Action granted) {
  waiting_.emplace_back(&group, granted);
  grant();
}

void Aggregators::unlock_streams(const TreeGroup& group) {
  add_streams(group, -1);
  grant();
}

void Aggregators::grant() {
  std::erase_if(waiting_, [this](const std::pair<const TreeGroup*, Action>& request) {
    if (first_busy(*request.first) != nullptr) {
      return false;
    }
    add_streams(*request.first, 1);
    simulator_.after(Time(), request.second);
    return true;
  });
}

}  // namespace hopcast
