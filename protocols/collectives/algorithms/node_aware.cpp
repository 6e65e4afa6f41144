// Two-level forms of the operations on one vector, as in MPICH's ch4 device.

#include "protocols/collectives/algorithms/part_blocks.hpp"
#include "protocols/collectives/catalogue.hpp"

namespace hopcast {

namespace {

Task barrier_by_levels(Communicator comm, Call call, LevelSteps steps) {
  const Levels levels(comm);
  co_await perform_in_node(levels.part, call.step(Collective::barrier, {}, {}), call, steps.before);
  if (levels.leads()) {
    co_await perform_as(levels.leaders, call.step(Collective::barrier, {}, {}), steps.among_leaders);
  }
  co_await perform_in_node(levels.part, call.step(Collective::bcast, {}, {}), call, steps.after);
}

Task bcast_by_levels(Communicator comm, Call call, LevelSteps steps) {
  const Levels levels(comm);
  const Request relayed = relay(comm, call.out, call.root, call.out, levels.leader_of(call.root));
  co_await comm.wait(relayed);
  if (levels.leads()) {
    co_await perform_as(levels.leaders,
                        call.step(Collective::bcast, {}, call.out, {}, levels.part_of(call.root)),
                        steps.among_leaders);
  }
  co_await perform_in_node(levels.part, call.step(Collective::bcast, {}, call.out), call, steps.after);
}

Task reduce_by_levels(Communicator comm, Call call, LevelSteps steps) {
  const Levels levels(comm);
  const Slice of_node = call.scratch(0, call.in.size);
  const Slice of_all = comm.rank() == call.root ? call.out : call.scratch(1, call.in.size);
  co_await perform_in_node(levels.part, call.step(Collective::reduce, call.in, of_node), call, steps.before);
  if (levels.leads()) {
    co_await perform_as(levels.leaders,
                        call.step(Collective::reduce, of_node, of_all, {}, levels.part_of(call.root)),
                        steps.among_leaders);
  }
  const Request relayed = relay(comm, of_all, levels.leader_of(call.root), call.out, call.root);
  co_await comm.wait(relayed);
}

Task allreduce_by_levels(Communicator comm, Call call, LevelSteps steps) {
  const Levels levels(comm);
  const Slice of_node = call.scratch(0, call.in.size);
  co_await perform_in_node(levels.part, call.step(Collective::reduce, call.in, of_node), call, steps.before);
  if (levels.leads()) {
    co_await perform_as(levels.leaders, call.step(Collective::allreduce, of_node, call.out),
                        steps.among_leaders);
  }
  co_await perform_in_node(levels.part, call.step(Collective::bcast, {}, call.out), call, steps.after);
}

Task reduce_scatter_by_levels(Communicator comm, Call call, LevelSteps steps) {
  const Levels levels(comm);
  PartBlocks blocks(levels, call.blocks);
  const Slice of_node = call.scratch(0, call.in.size);
  const Slice ordered = levels.all.consecutive ? of_node : call.scratch(2, call.in.size);
  const Slice share = call.scratch(1, blocks.within().total());
  co_await perform(levels.part, call.step(Collective::reduce, call.in, of_node));
  if (levels.leads()) {
    const Blocks shares = blocks.among();
    const Collective form = shares.are_equal() ? call.operation : Collective::reduce_scatter;
    co_await blocks.reorder(of_node, ordered, Into::part_order);
    co_await perform_as(levels.leaders, call.step(form, ordered, share, shares), steps.among_leaders);
  }
  co_await perform(levels.part, call.step(Collective::scatterv, share, call.out, blocks.within()));
}

}  // namespace

Task by_levels(const Communicator& comm, const Call& call, const LevelSteps& steps) {
  switch (call.operation) {
    case Collective::barrier:
      return barrier_by_levels(comm, call, steps);
    case Collective::bcast:
      return bcast_by_levels(comm, call, steps);
    case Collective::reduce:
      return reduce_by_levels(comm, call, steps);
    case Collective::allreduce:
      return allreduce_by_levels(comm, call, steps);
    case Collective::reduce_scatter:
    case Collective::reduce_scatter_block:
      return reduce_scatter_by_levels(comm, call, steps);
    default:
      return allgather_by_levels(comm, call, steps.among_leaders);
  }
}

Task node_aware(Communicator comm, Call call) { return by_levels(comm, call, {}); }

Task node_trees_allreduce(Communicator comm, Call call) {
  if (comm.hierarchy().has_two_levels()) {
    co_await node_aware(comm, call);
    co_return;
  }
  co_await perform_in_node(comm, call.step(Collective::reduce, call.in, call.out), call);
  co_await perform_in_node(comm, call.step(Collective::bcast, {}, call.out), call);
}

Task node_aware_scan(Communicator comm, Call call) {
  const Levels levels(comm);
  const Slice of_node = levels.part.size() > 1 ? call.scratch(0, call.in.size) : call.out;
  const Slice through_node = call.scratch(1, call.in.size);
  const Slice before_node = call.scratch(2, call.in.size);
  co_await perform(levels.part, call.step(Collective::scan, call.in, call.out));
  const Request relayed = relay(levels.part, call.out, levels.part.size() - 1, of_node, 0);
  co_await comm.wait(relayed);
  if (const int node = levels.place.part; levels.leads()) {
    co_await perform(levels.leaders, call.step(Collective::scan, of_node, through_node));
    const std::array<Request, 2> shift{
        node + 1 < levels.leaders.size() ? levels.leaders.isend(through_node, node + 1) : Request(),
        node > 0 ? levels.leaders.irecv(before_node, node - 1) : Request()};
    co_await comm.wait_all(shift);
  }
  if (levels.place.part > 0) {
    co_await perform(levels.part, call.step(Collective::bcast, {}, before_node));
    co_await comm.reduce(before_node, call.out, call.out);
  }
}

}  // namespace hopcast
