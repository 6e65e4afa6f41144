#include <ranges>

#include "protocols/collectives/algorithms/trees.hpp"
#include "protocols/collectives/catalogue.hpp"

namespace hopcast {
namespace {

/// Each rank hears from its children, tells its parent, and passes the answer down.
Task signal_up_and_down(Communicator comm, Tree tree) {
  for (const int child : std::views::reverse(tree.children)) {
    co_await comm.recv({}, child);
  }
  if (tree.parent != Tree::none) {
    co_await comm.send({}, tree.parent);
    co_await comm.recv({}, tree.parent);
  }
  for (const int child : tree.children) {
    co_await comm.send({}, child);
  }
}

}  // namespace

// Hensgen, Finkel and Manber (1988).
Task dissemination_barrier(Communicator comm, Call call) {
  const int radix = std::max(call.tuning.radix, 2);
  std::vector<Request> requests;
  for (std::int64_t distance = 1; distance < comm.size(); distance *= radix) {
    for (int digit = 1; digit < radix && digit * distance < comm.size(); ++digit) {
      const auto offset = static_cast<int>(digit * distance);
      requests.push_back(comm.isend({}, comm.ahead(offset)));
      requests.push_back(comm.irecv({}, comm.ahead(-offset)));
    }
    co_await comm.wait_all(requests);
    requests.clear();
  }
}

Task linear_barrier(Communicator comm, Call /*call*/) {
  return signal_up_and_down(comm, knomial_tree(comm.rank(), comm.size(), comm.size() + 1));
}

Task tree_barrier(Communicator comm, Call /*call*/) {
  return signal_up_and_down(comm, knomial_tree(comm.rank(), comm.size(), 2));
}

Task double_ring_barrier(Communicator comm, Call /*call*/) {
  for (int turn = 0; turn < 2 && comm.size() > 1; ++turn) {
    if (comm.rank() > 0) {
      co_await comm.recv({}, comm.ahead(-1));
    }
    co_await comm.send({}, comm.ahead(1));
    if (comm.rank() == 0) {
      co_await comm.recv({}, comm.ahead(-1));
    }
  }
}

/// A barrier is an allreduce of no data.
Task recursive_doubling_barrier(Communicator comm, Call call) {
  return recursive_doubling_allreduce(comm, call);
}

}  // namespace hopcast
