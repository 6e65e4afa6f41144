#include "protocols/nccl/collnet.hpp"

#include <fmt/format.h>

#include <cmath>

#include "protocols/collectives/in_network/switch_offload.hpp"

namespace hopcast {

std::vector<RankId> CollNet::heads(int path) const {
  std::vector<RankId> members(topology_.node_count());
  for (int node = 0; RankId & member : members) {
    member = topology_.group()[topology_.node(node).ranks[topology_.head(node, path).local]];
    ++node;
  }
  return members;
}

std::vector<int> CollNet::hosts(int path) const {
  std::vector<int> nodes = heads(path);
  std::ranges::for_each(nodes, [this](int& each) { each = hardware_.machine.node_of(each); });
  return nodes;
}

const RailTree& CollNet::tree(int path) const {
  const std::vector<RailTree>& trees = group(path).trees;
  const auto own = std::ranges::find(trees, topology_.head(0, path).rail, &RailTree::rail);
  return own == trees.end() ? trees[path % trees.size()] : *own;
}

std::string CollNet::reserve() {
  Aggregators& aggregators = hardware_.aggregators;
  for (int path = 0; path < topology_.chain_paths(); ++path) {
    if (groups_.contains(hosts(path))) {
      continue;
    }
    const std::vector<RankId> members = heads(path);
    if (std::ranges::any_of(
            members, [&](RankId each) { return hardware_.machine.crosses_sites(each, members.front()); })) {
      return "nodes at one site";
    }
    TreeGroup* group = aggregators.reserve(members);
    if (group == nullptr) {
      return aggregators.lack(members);
    }
    if (const std::optional<std::string> busy = aggregators.busy_switch(*group)) {
      return fmt::format("a streaming tree, and other groups keep those of {}", *busy);
    }
    Aggregators::keep_streams(*group);
    groups_[hosts(path)] = group;
  }
  return "";
}

std::string CollNet::lacks(const Call& call) {
  const Cluster& cluster = hardware_.machine.cluster_of(topology_.group()[0]);
  if (std::string missing = unsupported(cluster, call); !missing.empty()) {
    return missing;
  }
  if (!cluster.in_network->streaming) {
    return "switches that stream (machine.in_network.streaming)";
  }
  lack_ = lack_ ? lack_ : reserve();
  return *lack_;
}

std::vector<Bytes> CollNetStream::offsets_of(const NcclPipeline& pipeline, const NcclStage& stage) {
  std::vector<Bytes> offsets{Bytes()};
  for (std::int64_t step = 0; step < pipeline.steps(); ++step) {
    offsets.push_back(offsets.back() + stage.step(pipeline, step).size);
  }
  return offsets;
}

CollNetStream::CollNetStream(const NcclLane& lane, const CollNet& collnet, int path,
                             const NcclPipeline& pipeline, const NcclStage& stage)
    : lane_(lane),
      pipeline_(pipeline),
      heads_(collnet.heads(path)),
      offsets_(offsets_of(pipeline, stage)),
      staging_(lane.devices->reserve(offsets_.back() * (std::ssize(heads_) + 1))),
      switches_(lane.devices->services().hardware, collnet.group(path), collnet.tree(path),
                std::vector(heads_.size(), AggregationPipeline::Load{offsets_.back(), offsets_.back()}),
                {.total = offsets_.back(),
                 .fragments = AggregationPipeline::stream_fragments(
                     offsets_.back(), collnet.tree(path), lane.devices->machine().cluster_of(heads_.front())),
                 .streams = true}) {}

int CollNetStream::fragments_before(std::int64_t step, bool touched) const {
  if (offsets_[step] == offsets_.back()) {
    return switches_.fragments();
  }
  const double fragments = switches_.fragments() * (offsets_[step] / offsets_.back());
  return static_cast<int>(touched ? std::ceil(fragments) : fragments);
}

Slice CollNetStream::staged(int node, std::int64_t step) const {
  return staging_.sub(offsets_.back() * node + offsets_[step], offsets_[step + 1] - offsets_[step]);
}

void CollNetStream::post(Post& post) {
  switches_.post(post.node, post.fragments);
  lane_.devices->simulator().pool().recycle(post);
}

Task CollNetStream::send(int node, NcclStage stage) {
  ThreadBlock block(lane_, heads_[node], stage.share);
  int posted = 0;
  for (std::int64_t index = 0; index < pipeline_.steps(); ++index) {
    NcclStep step = stage.step(pipeline_, index);
    step.result = staged(node, index);
    co_await block.run(step);
    if (const int ready = fragments_before(index + 1, false); ready > posted) {
      Post& due = lane_.devices->simulator().pool().make(Post{node, ready - std::exchange(posted, ready)});
      lane_.devices->at(block.first_written() + lane_.costs().step + lane_.costs().proxy,
                        Action::of<&CollNetStream::post>(this, due), {}, Cause::overhead);
    }
  }
  co_await block.finish();
}

Task CollNetStream::receive(int node, NcclStage stage) {
  const RankId self = heads_[node];
  ThreadBlock block(lane_, self, stage.share);
  for (std::int64_t index = 0; index < pipeline_.steps(); ++index) {
    NcclStep step = stage.step(pipeline_, index);
    const int needed = std::max(fragments_before(step.runs_ahead ? index : index + 1, true), 1);
    if (switches_.received(node) < needed) {
      co_await Until{[&](Action done) { switches_.await(node, needed, done); }};
    }
    step.source = staged(static_cast<int>(heads_.size()), index);
    if (DataObserver* observer = lane_.devices->services().observer) {
      const Slice operand = lane_.devices->reserve(step.size);
      for (int other = 0; other < std::ssize(heads_); ++other) {
        observer->moved(heads_[other], staged(other, index), self, other == 0 ? *step.source : operand);
        if (other > 0) {
          observer->reduced(self, *step.source, operand, *step.source);
        }
      }
    }
    co_await block.run(step);
  }
  co_await block.finish();
}

}  // namespace hopcast
