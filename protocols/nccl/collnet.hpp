#pragma once

#include "models/aggregation/pipeline.hpp"
#include "protocols/nccl/pipeline.hpp"

namespace hopcast {

/// A communicator's groups in the network's aggregating switches. As NCCL's SHARP plugin does, it keeps its
/// streaming trees from the first use on.
class CollNet {
 public:
  CollNet(Hardware& hardware, const NcclTopology& topology) : hardware_(hardware), topology_(topology) {}

  /// Reserves the groups when first asked. Returns what is missing for a call, as text that follows "it
  /// needs".
  std::string lacks(const Call& call);

  /// The ranks of the machine that are the heads of a path, node by node.
  std::vector<RankId> heads(int path) const;
  const TreeGroup& group(int path) const { return *groups_.at(hosts(path)); }
  /// The group's tree on the path's rail, or else on another.
  const RailTree& tree(int path) const;

 private:
  std::vector<int> hosts(int path) const;
  std::string reserve();

  Hardware& hardware_;
  const NcclTopology& topology_;
  std::optional<std::string> lack_;
  std::map<std::vector<int>, const TreeGroup*> groups_;  // by their hosts
};

/// The allreduce in the network's switches of what one head of each node has for a lane.
class CollNetStream {
 public:
  /// A step's size is that of `stage`.
  CollNetStream(const NcclLane& lane, const CollNet& collnet, int path, const NcclPipeline& pipeline,
                const NcclStage& stage);

  /// Runs a stage of the head of `node`, whose result goes to the switches.
  Task send(int node, NcclStage stage);
  /// Runs a stage of that head, whose source is the switches' sum.
  Task receive(int node, NcclStage stage);

 private:
  struct Post {
    int node;
    int fragments;
  };

  static std::vector<Bytes> offsets_of(const NcclPipeline& pipeline, const NcclStage& stage);
  /// How many of the switches' fragments lie before a step; with `touched`, also one that it starts in.
  int fragments_before(std::int64_t step, bool touched) const;
  Slice staged(int node, std::int64_t step) const;
  void post(Post& post);

  const NcclLane& lane_;
  NcclPipeline pipeline_;
  std::vector<RankId> heads_;
  std::vector<Bytes> offsets_;  // of each step, and then the end
  /// For the checker: a buffer for each head to send from, and one more for the sum.
  Slice staging_;
  AggregationPipeline switches_;
};

}  // namespace hopcast
