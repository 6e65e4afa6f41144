#pragma once

#include "protocols/collectives/algorithms.hpp"
#include "protocols/collectives/hierarchy.hpp"

namespace hopcast {

/// A rank's handles on its node and on the nodes' leaders, for composing a step among each.
struct Levels {
  explicit Levels(const Communicator& comm)
      : all(comm.hierarchy()),
        seat(all.seats[comm.rank()]),
        node(comm.within(all.nodes[seat.node], seat.slot)),
        leaders(comm.within(*all.leaders, seat.node)) {}

  bool leads() const { return seat.slot == 0; }
  int leader_of(int rank) const { return all.by_node[all.starts[all.seats[rank].node]]; }
  /// One block for each node, of `size` for each of its ranks.
  Blocks by_node(Bytes size) const {
    return all.balanced ? Blocks::equal(size * node.size(), leaders.size())
                        : Blocks::listed(all.starts, size);
  }
  /// The variable-count form, where the nodes' blocks differ.
  Collective form_of(Collective operation) const {
    return all.balanced ? operation : static_cast<Collective>(static_cast<int>(operation) + 1);
  }

  const Hierarchy& all;
  Seat seat;
  Communicator node;
  Communicator leaders;  ///< Only for a rank that leads
};

/// A root that does not lead its node passes the data to its leader, or takes it from there.
inline Request relay(const Communicator& comm, const Slice& sent, int source, const Slice& received,
                     int destination) {
  if (source == destination || (comm.rank() != source && comm.rank() != destination)) {
    return {};
  }
  return comm.rank() == source ? comm.isend(sent, destination) : comm.irecv(received, source);
}

/// For a step within a node: a k-nomial tree if the call has a radix, and otherwise the usual choice.
inline Wish tree_for(Collective step, const Call& call) {
  return call.tuning.radix > 0 && call.tuning.ports == 0
             ? Wish{&find_algorithm(step, "knomial"), false, {.radix = call.tuning.radix}}
             : Wish();
}

/// A bcast with the given algorithm among the leaders.
Task bcast_by_levels(Communicator comm, Call call, Wish among_leaders);
Task barrier_by_levels(Communicator comm, Call call, Wish among_leaders);

}  // namespace hopcast
