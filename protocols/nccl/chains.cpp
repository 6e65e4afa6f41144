// A chain through each node's GPUs, which reduces towards the node's head and broadcasts back. The heads are
// joined by one of two binary trees (Sanders, Speck and Träff, 2009), or by the network's switches.

#include "protocols/nccl/kernel.hpp"

namespace hopcast {

void start_chains(const NcclKernel::Work& work) {
  using Role = NcclKernel::Role;
  const NcclTopology& topology = work.topology();
  const int node = topology.place_of(work.rank()).node;
  const int path = work.lane().path;
  const std::vector<int> chain = topology.chain(node, path);
  const auto place = std::ranges::find(chain, work.rank());
  const bool is_head = place == chain.begin();
  const bool has_collnet = work.plan().algorithm == NcclAlgorithm::collnet_chain;

  int parent = is_head ? Tree::none : place[-1];
  std::vector<int> children(place + 1, place + (place + 1 == chain.end() ? 1 : 2));
  if (is_head && !has_collnet) {
    const auto head_of = [&](int other) {
      return topology.node(other).ranks[topology.head(other, path).local];
    };
    const Tree tree = topology.node_tree(node, work.lane().is_on_second_tree);
    parent = tree.parent == Tree::none ? Tree::none : head_of(tree.parent);
    std::ranges::transform(tree.children, std::back_inserter(children), head_of);
  }

  // Half of a block's threads reduce, and the others broadcast.
  const NcclPipeline pipeline = work.pipeline();
  NcclStage up{.source = work.share_of(work.call().in), .share = 0.5};
  NcclStage down{.result = work.share_of(work.call().out), .share = 0.5};
  for (const int child : children) {
    up.from.push_back(work.from(child, Role::up));
    down.to.push_back(work.to(child, Role::down));
  }
  if (parent != Tree::none) {
    up.to = {work.to(parent, Role::up)};
    down.from = {work.from(parent, Role::down)};
    work.start(pipeline, std::move(up));
    work.start(pipeline, std::move(down));
  } else if (has_collnet) {
    CollNetStream& switches = work.collnet(path, pipeline, up);
    work.start(switches.send(node, std::move(up)));
    work.start(switches.receive(node, std::move(down)));
  } else {
    work.start(pipeline, {up.from, up.source, down.result, down.to});
  }
}

}  // namespace hopcast
