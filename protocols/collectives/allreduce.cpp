#include <bit>

#include "protocols/collectives/algorithms.hpp"

namespace hopcast {

// Thakur, Rabenseifner and Gropp (2005). Ranks beyond a power of two are folded in first: among the first
// 2 * extra, each even rank hands its vector to the next, and gets the result back at the end.
Task recursive_doubling_allreduce(Communicator comm, Call call) {
  const int rank = comm.rank();
  const auto core = static_cast<int>(std::bit_floor(static_cast<unsigned>(comm.size())));
  const int extra = comm.size() - core;
  const Slice result = output(call.size);
  const Slice incoming = scratch(call.size);

  const bool paired = rank < 2 * extra;
  if (paired && rank % 2 == 0) {
    co_await comm.send(input(call.size), rank + 1);
    co_await comm.recv(result, rank + 1);
    co_return;
  }
  co_await comm.copy(input(call.size), result);
  if (paired) {
    co_await comm.recv(incoming, rank - 1);
    co_await comm.reduce(incoming, result, result);
  }
  const int place = paired ? rank / 2 : rank - extra;
  for (int distance = 1; distance < core; distance *= 2) {
    const int other = place ^ distance;
    const int peer = other < extra ? 2 * other + 1 : other + extra;
    co_await comm.sendrecv(result, peer, incoming, peer);
    co_await (peer < rank ? comm.reduce(incoming, result, result) : comm.reduce(result, incoming, result));
  }
  if (paired) {
    co_await comm.send(result, rank - 1);
  }
}

// Patarasuk and Yuan (2009).
Task ring_allreduce(Communicator comm, Call call) {
  const int ranks = comm.size();
  const auto block = [&](int behind) { return output(call.size).block(comm.ahead(-behind), ranks); };

  co_await comm.copy(input(call.size), output(call.size));
  for (int step = 0; step < ranks - 1; ++step) {
    const Slice partial = block(step + 1);
    co_await comm.sendrecv(block(step), comm.ahead(1), scratch(partial.size), comm.ahead(-1));
    co_await comm.reduce(scratch(partial.size), partial, partial);
  }
  for (int step = 0; step < ranks - 1; ++step) {
    co_await comm.sendrecv(block(step - 1), comm.ahead(1), block(step), comm.ahead(-1));
  }
}

}  // namespace hopcast
