#include "protocols/collectives/algorithms/exchanges.hpp"
#include "protocols/collectives/catalogue.hpp"

namespace hopcast {

Task linear_scan(Communicator comm, Call call) {
  co_await comm.copy(call.in, call.out);
  if (comm.rank() > 0) {
    co_await comm.recv(call.scratch(0, call.out.size), comm.rank() - 1);
    co_await comm.reduce(call.scratch(0, call.out.size), call.out, call.out);
  }
  if (comm.rank() + 1 < comm.size()) {
    co_await comm.send(call.out, comm.rank() + 1);
  }
}

Task recursive_doubling_scan(Communicator comm, Call call) {
  const Slice incoming = call.scratch(0, call.out.size);
  const Slice subtree = call.scratch(1, call.out.size);
  co_await comm.copy(call.in, call.out);
  co_await comm.copy(call.in, subtree);
  for (int distance = 1; distance < comm.size(); distance *= 2) {
    if (const int peer = comm.rank() ^ distance; peer < comm.size()) {
      co_await comm.sendrecv(subtree, peer, incoming, peer);
      co_await combine(comm, subtree, incoming, peer);
      if (peer < comm.rank()) {
        co_await comm.reduce(incoming, call.out, call.out);
      }
    }
  }
}

}  // namespace hopcast
