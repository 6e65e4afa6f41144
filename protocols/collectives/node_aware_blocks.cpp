// Two-level forms of the operations with a block for each rank. Among the leaders, blocks lie node by node.

#include "protocols/collectives/catalogue.hpp"
#include "protocols/collectives/levels.hpp"

namespace hopcast {
namespace {

enum class Into : std::uint8_t { rank_order, node_order };

CoreWork reorder(const Communicator& comm, const Levels& levels, const Blocks& blocks, const Slice& from,
                 const Slice& to, Into order) {
  return comm.copy_pieces(blocks.total(), [&](const auto& move) {
    for (int place = 0; const int rank : levels.all.by_node) {
      move(blocks.of(from, order == Into::rank_order ? place : rank),
           blocks.of(to, order == Into::rank_order ? rank : place));
      ++place;
    }
  });
}

Task gather_in_node(const Levels& levels, const Call& call, const Slice& gathered) {
  return perform(
      levels.node,
      call.step(Collective::gather, call.in, gathered, Blocks::equal(call.in.size, levels.node.size())),
      tree_for(Collective::gather, call));
}

Task scatter_in_node(const Levels& levels, const Call& call, const Slice& gathered) {
  return perform(levels.node, call.step(Collective::scatter, gathered, call.out,
                                        Blocks::equal(call.out.size, levels.node.size())));
}

/// `name` is the algorithm among the leaders; without it, the usual choice.
Task allgather_by_levels(Communicator comm, Call call, std::string_view name) {
  const Levels levels(comm);
  const Slice of_node = call.scratch(0, call.in.size * levels.node.size());
  const Slice of_all = levels.all.consecutive ? call.out : call.scratch(1, call.out.size);
  co_await gather_in_node(levels, call, of_node);
  if (levels.leads()) {
    const Collective form = levels.form_of(Collective::allgather);
    const Wish wish =
        name.empty() ? Wish() : Wish{&find_algorithm(form, name), false, {.ports = call.tuning.ports}};
    co_await perform(levels.leaders, call.step(form, of_node, of_all, levels.by_node(call.in.size)), wish);
    if (!levels.all.consecutive) {
      co_await reorder(comm, levels, call.blocks, of_all, call.out, Into::rank_order);
    }
  }
  co_await perform(levels.node, call.step(Collective::bcast, {}, call.out),
                   tree_for(Collective::bcast, call));
}

/// Where each pair of ranks' block lies in what a leader exchanges: node by node, then by source, then by
/// destination.
struct Exchanged {
  const Levels& levels;
  Bytes block;

  Slice of(const Slice& buffer, int peer, int source_slot, int destination_slot, int destinations) const {
    const std::int64_t before = levels.all.starts[levels.all.seats[peer].node] * levels.node.size();
    return buffer.sub(block * (before + source_slot * destinations + destination_slot), block);
  }
  int node_size(int rank) const { return levels.all.nodes[levels.all.seats[rank].node].group.size(); }
  /// Visits each of the node's slots with each rank, and their block in a buffer that has a row for each
  /// slot.
  void for_each(const Slice& rows, const auto& visit) const {
    const auto ranks = static_cast<int>(levels.all.seats.size());
    for (int slot = 0; slot < levels.node.size(); ++slot) {
      for (int peer = 0; peer < ranks; ++peer) {
        visit(slot, peer, rows.sub(block * (std::int64_t{slot} * ranks + peer), block));
      }
    }
  }
};

}  // namespace

Task node_aware_gather(Communicator comm, Call call) {
  const Levels levels(comm);
  const int leader = levels.leader_of(call.root);
  const Slice of_node = call.scratch(0, call.in.size * levels.node.size());
  const Slice of_all =
      comm.rank() == call.root && levels.all.consecutive ? call.out : call.scratch(1, call.blocks.total());
  co_await gather_in_node(levels, call, of_node);
  if (levels.leads()) {
    co_await perform(levels.leaders,
                     call.step(levels.form_of(Collective::gather), of_node, of_all,
                               levels.by_node(call.in.size), levels.all.seats[call.root].node));
  }
  const Request relayed = relay(comm, of_all, leader, of_all, call.root);
  co_await comm.wait(relayed);
  if (comm.rank() == call.root && !levels.all.consecutive) {
    co_await reorder(comm, levels, call.blocks, of_all, call.out, Into::rank_order);
  }
}

Task node_aware_scatter(Communicator comm, Call call) {
  const Levels levels(comm);
  const Slice of_node = call.scratch(0, call.out.size * levels.node.size());
  const Slice of_all =
      comm.rank() == call.root && levels.all.consecutive ? call.in : call.scratch(1, call.blocks.total());
  if (comm.rank() == call.root && !levels.all.consecutive) {
    co_await reorder(comm, levels, call.blocks, call.in, of_all, Into::node_order);
  }
  const Request relayed = relay(comm, of_all, call.root, of_all, levels.leader_of(call.root));
  co_await comm.wait(relayed);
  if (levels.leads()) {
    co_await perform(levels.leaders,
                     call.step(levels.form_of(Collective::scatter), of_all, of_node,
                               levels.by_node(call.out.size), levels.all.seats[call.root].node));
  }
  co_await scatter_in_node(levels, call, of_node);
}

Task node_aware_allgather(Communicator comm, Call call) { return allgather_by_levels(comm, call, ""); }

Task node_trees_allgather(Communicator comm, Call call) {
  if (comm.hierarchy().has_two_levels()) {
    co_await node_aware_allgather(comm, call);
    co_return;
  }
  co_await perform(comm, call.step(Collective::gather, call.in, call.out, call.blocks),
                   tree_for(Collective::gather, call));
  co_await perform(comm, call.step(Collective::bcast, {}, call.out), tree_for(Collective::bcast, call));
}

Task smp_direct_allgather(Communicator comm, Call call) {
  return comm.hierarchy().has_two_levels() ? allgather_by_levels(comm, call, "direct")
                                           : direct_allgather(comm, call);
}

Task smp_bruck_allgather(Communicator comm, Call call) {
  return comm.hierarchy().has_two_levels() ? allgather_by_levels(comm, call, "bruck")
                                           : bruck_allgather(comm, call);
}

Task node_aware_alltoall(Communicator comm, Call call) {
  const Levels levels(comm);
  const Exchanged layout{levels, call.blocks.size(0)};
  const Slice rows = call.scratch(0, call.in.size * levels.node.size());
  const Slice sent = call.scratch(1, rows.size);
  const Slice received = call.scratch(2, rows.size);
  co_await gather_in_node(levels, call, rows);
  if (levels.leads()) {
    co_await comm.copy_pieces(rows.size, [&](const auto& move) {
      layout.for_each(rows, [&](int slot, int peer, const Slice& block) {
        move(block, layout.of(sent, peer, slot, levels.all.seats[peer].slot, layout.node_size(peer)));
      });
    });
    co_await perform(levels.leaders, call.step(levels.form_of(Collective::alltoall), sent, received,
                                               levels.by_node(layout.block * levels.node.size())));
    co_await comm.copy_pieces(rows.size, [&](const auto& move) {
      layout.for_each(rows, [&](int slot, int peer, const Slice& block) {
        move(layout.of(received, peer, levels.all.seats[peer].slot, slot, levels.node.size()), block);
      });
    });
  }
  co_await scatter_in_node(levels, call, rows);
}

}  // namespace hopcast
