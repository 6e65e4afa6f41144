#pragma once

#include <span>
#include <string_view>

#include "protocols/communicator.hpp"
#include "sim/task.hpp"

namespace hopcast {

/// A collective's arguments, the same on every rank.
struct Call {
  /// As the OSU benchmarks count it: the vector of a bcast or allreduce, and one peer's block of an alltoall.
  Bytes size;
  int root = 0;
};

/// An algorithm reads Buffer::input and leaves its result in Buffer::output; a bcast works on the output
/// alone.
struct Algorithm {
  std::string_view operation;
  std::string_view name;
  Task (*run)(Communicator comm, Call call);
  std::string_view summary;
  /// Each rank has a message in flight to every other at once.
  bool floods = false;
};

std::span<const Algorithm> algorithms();

/// Null if there is none of that name for the operation.
const Algorithm* find_algorithm(std::string_view operation, std::string_view name);

/// The choice where the user makes none.
const Algorithm& default_algorithm(std::string_view operation, const Call& call, int ranks);

inline Task run_collective(const Algorithm& algorithm, Communicator& comm, const Call& call) {
  return algorithm.run(comm.next_collective(), call);
}

Task binomial_bcast(Communicator comm, Call call);
Task recursive_doubling_allreduce(Communicator comm, Call call);
Task ring_allreduce(Communicator comm, Call call);
Task linear_alltoall(Communicator comm, Call call);
Task pairwise_alltoall(Communicator comm, Call call);

}  // namespace hopcast
