// Two-level forms of the operations on one vector, as in MPICH's ch4 device.

#include "protocols/collectives/catalogue.hpp"
#include "protocols/collectives/levels.hpp"

namespace hopcast {

Task barrier_by_levels(Communicator comm, Call call, Wish among_leaders) {
  const Levels levels(comm);
  co_await perform(levels.node, call.step(Collective::barrier, {}, {}));
  if (levels.leads()) {
    co_await perform(levels.leaders, call.step(Collective::barrier, {}, {}), among_leaders);
  }
  co_await perform(levels.node, call.step(Collective::bcast, {}, {}));
}

Task bcast_by_levels(Communicator comm, Call call, Wish among_leaders) {
  const Levels levels(comm);
  const Request relayed = relay(comm, call.out, call.root, call.out, levels.leader_of(call.root));
  co_await comm.wait(relayed);
  if (levels.leads()) {
    co_await perform(levels.leaders,
                     call.step(Collective::bcast, {}, call.out, {}, levels.all.seats[call.root].node),
                     among_leaders);
  }
  co_await perform(levels.node, call.step(Collective::bcast, {}, call.out));
}

Task node_aware_barrier(Communicator comm, Call call) { return barrier_by_levels(comm, call, {}); }

Task node_aware_bcast(Communicator comm, Call call) { return bcast_by_levels(comm, call, {}); }

Task node_aware_reduce(Communicator comm, Call call) {
  const Levels levels(comm);
  const Slice of_node = call.scratch(0, call.in.size);
  const Slice of_all = comm.rank() == call.root ? call.out : call.scratch(1, call.in.size);
  co_await perform(levels.node, call.step(Collective::reduce, call.in, of_node));
  if (levels.leads()) {
    co_await perform(levels.leaders,
                     call.step(Collective::reduce, of_node, of_all, {}, levels.all.seats[call.root].node));
  }
  const Request relayed = relay(comm, of_all, levels.leader_of(call.root), call.out, call.root);
  co_await comm.wait(relayed);
}

Task node_aware_allreduce(Communicator comm, Call call) {
  const Levels levels(comm);
  const Slice of_node = call.scratch(0, call.in.size);
  co_await perform(levels.node, call.step(Collective::reduce, call.in, of_node),
                   tree_for(Collective::reduce, call));
  if (levels.leads()) {
    co_await perform(levels.leaders, call.step(Collective::allreduce, of_node, call.out));
  }
  co_await perform(levels.node, call.step(Collective::bcast, {}, call.out),
                   tree_for(Collective::bcast, call));
}

Task node_trees_allreduce(Communicator comm, Call call) {
  if (comm.hierarchy().has_two_levels()) {
    co_await node_aware_allreduce(comm, call);
    co_return;
  }
  co_await perform(comm, call.step(Collective::reduce, call.in, call.out),
                   tree_for(Collective::reduce, call));
  co_await perform(comm, call.step(Collective::bcast, {}, call.out), tree_for(Collective::bcast, call));
}

Task node_aware_scan(Communicator comm, Call call) {
  const Levels levels(comm);
  const Slice of_node = levels.node.size() > 1 ? call.scratch(0, call.in.size) : call.out;
  const Slice through_node = call.scratch(1, call.in.size);
  const Slice before_node = call.scratch(2, call.in.size);
  co_await perform(levels.node, call.step(Collective::scan, call.in, call.out));
  const Request relayed = relay(levels.node, call.out, levels.node.size() - 1, of_node, 0);
  co_await comm.wait(relayed);
  if (const int node = levels.seat.node; levels.leads()) {
    co_await perform(levels.leaders, call.step(Collective::scan, of_node, through_node));
    const std::array<Request, 2> shift{
        node + 1 < levels.leaders.size() ? levels.leaders.isend(through_node, node + 1) : Request(),
        node > 0 ? levels.leaders.irecv(before_node, node - 1) : Request()};
    co_await comm.wait_all(shift);
  }
  if (levels.seat.node > 0) {
    co_await perform(levels.node, call.step(Collective::bcast, {}, before_node));
    co_await comm.reduce(before_node, call.out, call.out);
  }
}

Task node_aware_reduce_scatter(Communicator comm, Call call) {
  const Levels levels(comm);
  const auto first = static_cast<int>(levels.all.starts[levels.seat.node]);
  const Slice of_node = call.scratch(0, call.in.size);
  const Slice share = call.scratch(1, call.blocks.of(call.in, first, first + levels.node.size()).size);
  std::vector<std::int64_t> starts;

  co_await perform(levels.node, call.step(Collective::reduce, call.in, of_node));
  if (levels.leads()) {
    for (std::size_t node = 0; !call.blocks.are_equal() && node < levels.all.starts.size(); ++node) {
      starts.push_back(call.blocks.offset(static_cast<int>(levels.all.starts[node])).count());
    }
    const Blocks shares = starts.empty() ? levels.by_node(call.out.size) : Blocks::listed(starts);
    co_await perform(
        levels.leaders,
        call.step(shares.are_equal() ? call.operation : Collective::reduce_scatter, of_node, share, shares));
  }
  starts.clear();
  for (int slot = 0; slot <= levels.node.size(); ++slot) {
    starts.push_back((call.blocks.offset(first + slot) - call.blocks.offset(first)).count());
  }
  co_await perform(levels.node, call.step(Collective::scatterv, share, call.out, Blocks::listed(starts)));
}

}  // namespace hopcast
