#include <vector>

#include "protocols/collectives/algorithms.hpp"

namespace hopcast {
namespace {

Slice block_for(int peer, const Call& call) { return {Buffer::input, call.size * peer, call.size}; }
Slice block_from(int peer, const Call& call) { return {Buffer::output, call.size * peer, call.size}; }

}  // namespace

// Each rank starts with its neighbour, so that all do not aim at rank 0 first.
Task linear_alltoall(Communicator comm, Call call) {
  co_await comm.copy(block_for(comm.rank(), call), block_from(comm.rank(), call));
  std::vector<Request> requests;
  requests.reserve(std::size_t{2} * (comm.size() - 1));
  for (int distance = 1; distance < comm.size(); ++distance) {
    const int source = comm.ahead(-distance);
    requests.push_back(comm.irecv(block_from(source, call), source));
  }
  for (int distance = 1; distance < comm.size(); ++distance) {
    const int destination = comm.ahead(distance);
    requests.push_back(comm.isend(block_for(destination, call), destination));
  }
  co_await comm.wait_all(requests);
}

// Thakur, Rabenseifner and Gropp (2005).
Task pairwise_alltoall(Communicator comm, Call call) {
  co_await comm.copy(block_for(comm.rank(), call), block_from(comm.rank(), call));
  for (int distance = 1; distance < comm.size(); ++distance) {
    const int destination = comm.ahead(distance);
    const int source = comm.ahead(-distance);
    co_await comm.sendrecv(block_for(destination, call), destination, block_from(source, call), source);
  }
}

}  // namespace hopcast
