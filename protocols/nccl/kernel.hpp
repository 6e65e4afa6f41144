#pragma once

#include <deque>
#include <unordered_map>

#include "protocols/nccl/collnet.hpp"
#include "protocols/nccl/pipeline.hpp"
#include "protocols/nccl/tuning.hpp"

namespace hopcast {

/// One collective on all GPUs of a communicator: its lanes, and the connections between their thread blocks.
class NcclKernel {
 public:
  struct Lane : NcclLane {
    /// The order in which it passes through the GPUs; see NcclTopology.
    int path = 0;
    bool is_on_second_tree = false;
    /// The number of channels in the lanes before it.
    int first_channel = 0;
  };
  /// Two blocks may have a connection for each of these.
  enum class Role : std::uint8_t { up, down };
  /// The bytes for each receiver.
  using Sent = std::vector<std::pair<int, Bytes>>;

  /// One GPU's part in one lane.
  class Work {
   public:
    Work(NcclKernel& kernel, Lane& lane, const Communicator& comm, const Call& call,
         std::vector<Request>& blocks)
        : kernel_(&kernel), lane_(&lane), comm_(&comm), call_(&call), blocks_(&blocks) {}

    const NcclTopology& topology() const { return kernel_->topology_; }
    const NcclPlan& plan() const { return kernel_->plan_; }
    Lane& lane() const { return *lane_; }
    const Call& call() const { return *call_; }
    int rank() const { return comm_->rank(); }
    RankId member() const { return comm_->member(rank()); }

    /// The lane's share of a buffer.
    Slice share_of(const Slice& buffer) const {
      return parts_of(buffer, lane_->first_channel, lane_->first_channel + lane_->channels, plan().channels,
                      lane_->element);
    }
    /// A chunk of each of the lane's channels.
    Bytes chunk() const { return plan().chunk * lane_->channels; }
    /// The pipeline for the lane's share of the vector, in steps of `chunks` chunks. It sets the lane's
    /// window.
    NcclPipeline pipeline(int chunks = 1) const;

    /// Between nodes, the data takes the NICs of `path`; by default those of the lane's own.
    NcclConnection* to(int peer, Role role, std::optional<int> path = {}) const;
    NcclConnection* from(int peer, Role role, std::optional<int> path = {}) const;
    /// Through the GPUs' switch: what goes up is pulled, and what comes down is multicast.
    NcclConnection* to_switch(int peer, Role role) const;
    NcclConnection* from_switch(int peer, Role role) const;
    /// The stream through the network's switches of the heads of a path.
    CollNetStream& collnet(int path, const NcclPipeline& pipeline, const NcclStage& stage) const;

    /// Runs a block beside the others. The kernel ends on this GPU when all have.
    void start(Task block) const { blocks_->push_back(comm_->start(std::move(block))); }
    void start(const NcclPipeline& pipeline, NcclStage stage) const {
      start(run_stage(*lane_, member(), pipeline, std::move(stage)));
    }

   private:
    NcclKernel* kernel_;
    Lane* lane_;
    const Communicator* comm_;
    const Call* call_;
    std::vector<Request>* blocks_;
  };

  NcclKernel(NcclDevices& devices, const NcclTopology& topology, CollNet& collnet, NcclPlan plan,
             Bytes element, NcclTraffic* traffic);

  const NcclPlan& plan() const { return plan_; }
  /// Runs one rank's thread blocks to their end.
  Task run(const Communicator& comm, const Call& call);
  /// What a rank has sent to other GPUs.
  Sent sent_by(int rank) const;

 private:
  void lay_out_lanes(const NcclLane& each);
  template <class... Arguments>
  NcclConnection* connect(const Lane& lane, int from, int to, Role role, const Arguments&... arguments);

  const NcclTopology& topology_;
  CollNet& collnet_;
  NcclPlan plan_;
  std::vector<Lane> lanes_;
  std::unordered_map<std::uint64_t, NcclConnection> connections_;
  std::vector<std::vector<std::pair<int, const NcclConnection*>>> outgoing_;  // by rank
  std::map<std::pair<const Lane*, int>, CollNetStream> streams_;
};

// The algorithms. Each starts a GPU's thread blocks for one lane.

void start_ring(const NcclKernel::Work& work);
/// Tree, and CollNet's chain.
void start_chains(const NcclKernel::Work& work);
/// NVLS, with its trees or CollNet between nodes, and CollNet's direct form.
void start_heads(const NcclKernel::Work& work);
void start_pat(const NcclKernel::Work& work);

}  // namespace hopcast
