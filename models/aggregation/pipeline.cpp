#include "models/aggregation/pipeline.hpp"

#include <ranges>

namespace hopcast {
namespace {

constexpr std::int64_t fragments_a_stage = 64;

}  // namespace

int AggregationPipeline::stream_fragments(Bytes total, const RailTree& tree, const Cluster& cluster) {
  return static_cast<int>(
      std::clamp<std::int64_t>(total.in_whole(cluster.link.mtu), 1, fragments_a_stage * tree.height));
}

AggregationPipeline::AggregationPipeline(Hardware& hardware, const TreeGroup& group, const RailTree& tree,
                                         std::span<const Load> loads, Terms terms)
    : hardware_(hardware),
      group_(group),
      tree_(tree),
      model_(*hardware.machine.cluster_of(group.members.front()).in_network),
      terms_(terms),
      up_(tree.branches.size()),
      down_(tree.branches.size()),
      stages_(tree.stages.size(), {{}, std::vector<int>(terms.fragments)}),
      waits_(loads.size(), {0, Action::nothing()}) {
  const Links& links = hardware.network.links();
  for (int index = 0; index < std::ssize(tree.branches); ++index) {
    const AggregationTree::Branch& branch = tree.branches[index];
    const Load load = index < tree.members() ? loads[index] : Load{up_[index].size, down_[index].size};
    up_[index] = {branch.route, std::min(load.up, terms.total), index, true};
    down_[index] = {{}, std::min(load.down, terms.total), index};
    std::ranges::transform(
        std::views::reverse(branch.route), std::back_inserter(down_[index].route), [&](LinkId link) {
          return links.of_site(hardware.machine.site_of(group.members.front())).opposite(link);
        });
    if (branch.parent != AggregationTree::no_stage) {
      stages_[branch.parent].inputs.push_back(index);
      up_[tree.members() + branch.parent].size += up_[index].size;
      down_[tree.members() + branch.parent].size += down_[index].size;
    }
  }
}

Bytes AggregationPipeline::size_of(const Channel& channel, int first, int end) const {
  const auto before = [&](int index) {
    return channel.size / terms_.fragments * index +
           Bytes(std::min<std::int64_t>(index, channel.size.count() % terms_.fragments));
  };
  return before(end) - before(first);
}

AggregationPipeline::Load AggregationPipeline::fragment(int member, int index) const {
  return {size_of(up_[member], index, index + 1), size_of(down_[member], index, index + 1)};
}

/// L lies half on the way from a node to its switch, and half on the way back.
FlowCosts AggregationPipeline::costs_of(const Channel& channel, Bytes size, bool last) const {
  const RankId rank = group_.members.front();
  const Transfer whole =
      terms_.streams ? Transfer{rank, rank, channel.size, 0, channel.size} : Transfer{rank, rank, size};
  FlowCosts costs = hardware_.network.routes().costs(whole, size, last || !terms_.streams);
  costs.latency = channel.branch < tree_.members() ? costs.latency / 2 : Time();
  return costs;
}

Action AggregationPipeline::later(Step step, Channel& channel, int count) {
  return Action::of<&AggregationPipeline::take>(
      this, hardware_.simulator.pool().make(Batch{step, &channel, count}));
}

void AggregationPipeline::take(Batch& batch) {
  const Batch taken = batch;
  hardware_.simulator.pool().recycle(batch);
  (this->*taken.step)(*taken.channel, taken.count);
}

void AggregationPipeline::post(int member, int count) { give(up_[member], count); }

void AggregationPipeline::give(Channel& channel, int count) {
  channel.given += count;
  if (channel.route.empty()) {
    deliver(channel, count);
    return;
  }
  // A stream with no data for this branch has one packet, which says that it has ended.
  const int turn = terms_.streams && channel.size == Bytes() ? terms_.fragments : 1;
  const int batch = std::min(channel.given - channel.sent, turn);
  if (channel.is_sending || batch == 0 || (batch < turn && channel.size == Bytes())) {
    return;
  }
  const Bytes size = size_of(channel, channel.sent, channel.sent + batch);
  channel.sent += batch;
  const RankId member =
      channel.branch < tree_.members() && channel.is_up ? group_.members[channel.branch] : -1;
  const Transfer transfer{
      .source = member, .destination = member, .rail = tree_.rail, .phase = Phase::aggregation};
  const Flow flow{.route = channel.route,
                  .size = size,
                  .costs = costs_of(channel, size, channel.sent == terms_.fragments),
                  .transfer = member >= 0 ? &transfer : nullptr};
  channel.is_sending = true;
  hardware_.network.carry(flow, Action::of<&AggregationPipeline::departed>(this, channel),
                          later(&AggregationPipeline::deliver, channel, batch));
}

void AggregationPipeline::departed(Channel& channel) {
  channel.is_sending = false;
  give(channel, 0);
}

void AggregationPipeline::deliver(Channel& channel, int count) {
  channel.delivered += count;
  if (channel.is_up) {
    combine(tree_.branches[channel.branch].parent, channel.delivered - count, channel.delivered);
  } else if (channel.branch >= tree_.members()) {
    hardware_.simulator.after(model_.multicast ? Time() : stage_latency(),
                              later(&AggregationPipeline::spread, channel, count));
  } else if (auto& [wanted, done] = waits_[channel.branch]; wanted > 0 && channel.delivered >= wanted) {
    wanted = 0;
    hardware_.simulator.after(Time(), done);
  }
}

void AggregationPipeline::combine(int stage, int first, int end) {
  Stage& own = stages_[stage];
  std::for_each(own.arrivals.begin() + first, own.arrivals.begin() + end, [](int& count) { ++count; });
  const int before = own.combined;
  while (own.combined < terms_.fragments && own.arrivals[own.combined] == std::ssize(own.inputs)) {
    ++own.combined;
  }
  if (own.combined == before) {
    return;
  }
  Channel& output = up_[tree_.members() + stage];
  Time& free_at = terms_.streams ? own.free_at : tree_.aggregators[stage]->free_at;
  const Rate rate = (terms_.streams ? model_.streaming->rate : model_.rate).value_or(Rate());
  free_at =
      std::max(free_at, hardware_.simulator.now()) + rate.time_for(size_of(output, before, own.combined));
  hardware_.simulator.at(
      free_at + stage_latency(),
      later(&own == &stages_.back() ? &AggregationPipeline::answer : &AggregationPipeline::give, output,
            own.combined - before));
}

void AggregationPipeline::answer(Channel& root, int count) {
  if (terms_.locks) {
    hardware_.aggregators.lock_streams(group_, later(&AggregationPipeline::spread, root, count));
  } else {
    spread(root, count);
  }
}

void AggregationPipeline::spread(Channel& channel, int count) {
  for (const int input : stages_[channel.branch - tree_.members()].inputs) {
    give(down_[input], count);
  }
}

}  // namespace hopcast
