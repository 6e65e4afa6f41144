// Every GPU scatters its vector to its node's heads, each of which reduces one part and returns it to all.
// With NVLS the GPUs' switch does the reducing and the copying. Between nodes, the heads of one part are
// joined by two binary trees or by the network's switches.

#include "protocols/nccl/kernel.hpp"

namespace hopcast {
namespace {

using Role = NcclKernel::Role;

// Of a block's 20 warps, NCCL gives about 8 each to the scatter and the gather, and the rest to a head's
// work.
constexpr double scatter_share = 0.4;
constexpr double head_share = 0.2;

class Heads {
 public:
  explicit Heads(const NcclKernel::Work& work)
      : work_(work),
        topology_(work.topology()),
        node_(topology_.place_of(work.rank()).node),
        count_(topology_.graph(work.plan().algorithm).channels),
        pipeline_(work.pipeline(count_)),
        in_switch_(work.plan().algorithm != NcclAlgorithm::collnet_direct) {}

  void start() const {
    NcclStage scatter{.source = work_.share_of(work_.call().in), .share = scatter_share, .is_split = true};
    NcclStage gather{.result = work_.share_of(work_.call().out), .share = scatter_share, .is_split = true};
    for (int head = 0; head < count_; ++head) {
      scatter.to.push_back(to(rank_of(node_, head), Role::up));
      gather.from.push_back(from(rank_of(node_, head), Role::down));
      if (rank_of(node_, head) == work_.rank()) {
        start_head(head);
      }
    }
    work_.start(pipeline_, std::move(scatter));
    work_.start(pipeline_, std::move(gather));
  }

 private:
  int rank_of(int node, int head) const {
    return topology_.node(node).ranks[topology_.head(node, head).local];
  }
  NcclConnection* to(int peer, Role role) const {
    return in_switch_ ? work_.to_switch(peer, role) : work_.to(peer, role);
  }
  NcclConnection* from(int peer, Role role) const {
    return in_switch_ ? work_.from_switch(peer, role) : work_.from(peer, role);
  }

  void start_head(int head) const {
    NcclStage reduce{.share = head_share, .part = head, .parts = count_};
    NcclStage broadcast = reduce;
    for (const int peer : topology_.node(node_).ranks) {
      reduce.from.push_back(from(peer, Role::up));
      broadcast.to.push_back(to(peer, Role::down));
    }
    if (topology_.node_count() > 1 && work_.plan().algorithm != NcclAlgorithm::nvls_tree) {
      CollNetStream& switches = work_.collnet(head, pipeline_, reduce);
      work_.start(switches.send(node_, std::move(reduce)));
      work_.start(switches.receive(node_, std::move(broadcast)));
      return;
    }
    const Tree tree = topology_.node_tree(node_, work_.lane().is_on_second_tree);
    for (const int child : tree.children) {
      reduce.from.push_back(work_.from(rank_of(child, head), Role::up, head));
      broadcast.to.push_back(work_.to(rank_of(child, head), Role::down, head));
    }
    if (tree.parent == Tree::none) {
      reduce.to = broadcast.to;
    } else {
      reduce.to = {work_.to(rank_of(tree.parent, head), Role::up, head)};
      broadcast.from = {work_.from(rank_of(tree.parent, head), Role::down, head)};
      work_.start(pipeline_, std::move(broadcast));
    }
    work_.start(pipeline_, std::move(reduce));
  }

  const NcclKernel::Work& work_;
  const NcclTopology& topology_;
  int node_;
  int count_;
  NcclPipeline pipeline_;
  bool in_switch_;
};

}  // namespace

void start_heads(const NcclKernel::Work& work) { Heads(work).start(); }

}  // namespace hopcast
