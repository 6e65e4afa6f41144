#include "protocols/collectives/algorithms/exchanges.hpp"
#include "protocols/collectives/catalogue.hpp"

namespace hopcast {
namespace {

Slice work_of(const Call& call) { return call.scratch(1, call.in.size); }

/// This place and `other` hold each other's shares, and hand the one or two blocks of each to their owners.
Task hand_over(Communicator comm, Call call, Fold fold, int other) {
  std::vector<Request> requests;
  if (fold.rank_at(other) != comm.rank()) {
    requests.push_back(comm.irecv(call.out, fold.rank_at(other)));
  }
  for (int owner = fold.first_rank(other); owner < fold.first_rank(other + 1) && !fold.sits_out(); ++owner) {
    if (owner == comm.rank()) {
      co_await comm.copy(call.blocks.of(work_of(call), owner), call.out);
    } else {
      requests.push_back(comm.isend(call.blocks.of(work_of(call), owner), owner));
    }
  }
  co_await comm.wait_all(requests);
}

Task by_halves(Communicator comm, Call call, Order order) {
  const Fold fold(comm);
  co_await fold_in(comm, call, fold, work_of(call));
  if (!fold.sits_out()) {
    co_await halve(comm, call, fold, work_of(call), Shares{call.blocks, fold.extra}, order);
  }
  const int other = order == Order::nearest_first ? fold.mirrored(fold.place) : fold.place;
  co_await hand_over(comm, call, fold, other);
}

}  // namespace

// Träff (2005).
Task butterfly_reduce_scatter(Communicator comm, Call call) {
  return by_halves(comm, call, Order::nearest_first);
}

Task recursive_halving_reduce_scatter(Communicator comm, Call call) {
  return by_halves(comm, call, Order::farthest_first);
}

/// Each step sends all but the blocks of the places that have been combined so far.
Task recursive_doubling_reduce_scatter(Communicator comm, Call call) {
  const Fold fold(comm);
  const Shares shares{call.blocks, fold.extra};
  const Slice work = work_of(call);
  co_await fold_in(comm, call, fold, work);
  for (int span = 1; span < fold.places && !fold.sits_out(); span *= 2) {
    const auto around = [&](int first) {
      return std::pair(shares.of(work, 0, first), shares.of(work, first + span, fold.places));
    };
    const int peer = fold.rank_at(fold.place ^ span);
    const std::pair sent = around(fold.place / span * span);
    const std::pair kept = around((fold.place ^ span) / span * span);
    const Slice packed = call.scratch(2, sent.first.size + sent.second.size);
    const Slice incoming = call.scratch(0, kept.first.size + kept.second.size);
    co_await comm.copy(sent.first, packed.sub(Bytes(), sent.first.size));
    co_await comm.copy(sent.second, packed.sub(sent.first.size, sent.second.size));
    co_await comm.sendrecv(packed, peer, incoming, peer);
    co_await combine(comm, kept.first, incoming.sub(Bytes(), kept.first.size), peer);
    co_await combine(comm, kept.second, incoming.sub(kept.first.size, kept.second.size), peer);
  }
  co_await hand_over(comm, call, fold, fold.place);
}

/// With the blocks laid out in mirror order, halving leaves each rank its own.
Task noncommutative_reduce_scatter(Communicator comm, Call call) {
  const Fold fold(comm);
  const Slice work = work_of(call);
  co_await comm.copy_pieces(work.size, [&](const auto& move) {
    for (int block = 0; block < comm.size(); ++block) {
      move(call.blocks.of(call.in, block), call.blocks.of(work, fold.mirrored(block)));
    }
  });
  co_await halve(comm, call, fold, work, Shares{call.blocks}, Order::nearest_first);
  co_await comm.copy(call.blocks.of(work, fold.mirrored(comm.rank())), call.out);
}

Task ring_reduce_scatter(Communicator comm, Call call) {
  co_await comm.copy(call.in, work_of(call));
  co_await reduce_around_ring(comm, call, work_of(call), Segments(call.in.size, Bytes(), call.element), 0);
  co_await comm.copy(call.blocks.of(work_of(call), comm.rank()), call.out);
}

Task pairwise_reduce_scatter(Communicator comm, Call call) {
  const Slice incoming = call.scratch(0, call.out.size);
  co_await comm.copy(call.blocks.of(call.in, comm.rank()), call.out);
  for (int distance = 1; distance < comm.size(); ++distance) {
    co_await comm.sendrecv(call.blocks.of(call.in, comm.ahead(distance)), comm.ahead(distance), incoming,
                           comm.ahead(-distance));
    co_await comm.reduce(incoming, call.out, call.out);
  }
}

Task linear_reduce_scatter(Communicator comm, Call call) {
  co_await perform(comm, call.step(Collective::reduce, call.in, work_of(call)));
  co_await linear_scatter(comm, call.step(Collective::scatterv, work_of(call), call.out, call.blocks));
}

}  // namespace hopcast
