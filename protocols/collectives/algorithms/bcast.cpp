#include "protocols/collectives/algorithms/exchanges.hpp"
#include "protocols/collectives/algorithms/trees.hpp"
#include "protocols/collectives/catalogue.hpp"

namespace hopcast {
namespace {

int place_in(const Communicator& comm, const Call& call) { return comm.ahead(-call.root); }

// Van de Geijn's bcast (Barnett et al., 1994).
Task scatter_then(Communicator comm, Call call, Task (*spread)(Communicator, Call)) {
  const Places places{call.root, comm.size()};
  const Tree tree = knomial_tree(place_in(comm, call), comm.size(), 2);
  call.blocks = Blocks::even(call.out.size, comm.size(), call.element);
  const auto subtree = [&](int place) { return call.blocks.of(call.out, place, place + (place & -place)); };
  if (tree.parent != Tree::none) {
    co_await comm.recv(subtree(tree.place), places.rank_at(tree.parent));
  }
  for (const int child : tree.children) {
    co_await comm.send(subtree(child), places.rank_at(child));
  }
  co_await spread(comm, call);
}

}  // namespace

Task binomial_bcast(Communicator comm, Call call) {
  if (call.tuning.nearest_first) {
    return send_down(comm, call, nearest_first_tree(place_in(comm, call), comm.size()));
  }
  return send_down(comm, call, knomial_tree(place_in(comm, call), comm.size(), 2), true);
}

Task linear_bcast(Communicator comm, Call call) {
  return send_down(comm, call, knomial_tree(place_in(comm, call), comm.size(), comm.size() + 1));
}

Task chain_bcast(Communicator comm, Call call) {
  return send_down(comm, call, chain_tree(place_in(comm, call), comm.size(), std::max(call.tuning.radix, 1)));
}

Task binary_tree_bcast(Communicator comm, Call call) {
  return send_down(comm, call, kary_tree(place_in(comm, call), comm.size(), call.tuning.radix));
}

Task knomial_bcast(Communicator comm, Call call) {
  return send_down(comm, call, knomial_tree(place_in(comm, call), comm.size(), call.tuning.radix));
}

Task double_binary_tree_bcast(Communicator comm, Call call) {
  return on_both_trees(comm, call, [](Communicator own, Call half, Tree tree, Tag tag) {
    return send_down(own, half, std::move(tree), false, tag);
  });
}

// Pješivac-Grbović et al. (2007). The odd places get the first half, and the even ones the second.
Task split_binary_tree_bcast(Communicator comm, Call call) {
  const Places places{call.root, comm.size()};
  const Tree tree = kary_tree(place_in(comm, call), comm.size(), 2);
  const Blocks halves = Blocks::even(call.out.size, 2, call.element);
  const auto half_of = [&](int place) { return halves.of(call.out, 1 - place % 2); };
  if (tree.place == 0) {
    const Segments segments(halves.size(0), call.tuning.segment, call.element);
    for (std::int64_t index = 0; index < segments.count(); ++index) {
      for (const int child : tree.children) {
        if (const Slice segment = segments.of(half_of(child), index); index == 0 || segment.size > Bytes()) {
          co_await comm.send(segment, places.rank_at(child));
        }
      }
    }
    if (comm.size() % 2 == 0) {  // the last place has no partner
      co_await comm.send(half_of(0), comm.ahead(-1));
    }
    co_return;
  }
  Call own = call;
  own.out = half_of(tree.place);
  co_await send_down(comm, own, tree, true);
  const int partner = tree.place + (tree.place % 2 == 1 ? 1 : -1);
  if (partner == comm.size()) {
    co_await comm.recv(half_of(0), call.root);
  } else {
    co_await comm.sendrecv(own.out, places.rank_at(partner), half_of(partner), places.rank_at(partner));
  }
}

Task scatter_allgather_bcast(Communicator comm, Call call) {
  return scatter_then(comm, call, spread_by_doubling);
}

Task scatter_ring_allgather_bcast(Communicator comm, Call call) {
  return scatter_then(comm, call, spread_around_ring);
}

}  // namespace hopcast
