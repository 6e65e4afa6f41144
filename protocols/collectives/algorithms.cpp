#include "protocols/collectives/algorithms.hpp"

#include <algorithm>
#include <array>

namespace hopcast {
namespace {

constexpr auto table = std::to_array<Algorithm>({
    {"allreduce", "recursive-doubling", recursive_doubling_allreduce, "log2 P exchanges of the whole vector"},
    {"allreduce", "ring", ring_allreduce, "Reduce-scatter, then allgather: 2(P - 1) steps of one block"},
    {"alltoall", "linear", linear_alltoall, "Posts every receive and send, then waits for all", true},
    {"alltoall", "pairwise", pairwise_alltoall, "P - 1 steps; step k sends to r + k and receives from r - k"},
    {"bcast", "binomial", binomial_bcast, "A binomial tree, largest subtree first"},
});

}  // namespace

std::span<const Algorithm> algorithms() { return table; }

const Algorithm* find_algorithm(std::string_view operation, std::string_view name) {
  const auto* found = std::ranges::find_if(
      table, [&](const Algorithm& a) { return a.operation == operation && a.name == name; });
  return found == table.end() ? nullptr : found;
}

const Algorithm& default_algorithm(std::string_view operation, const Call& call, int ranks) {
  // A rule of thumb, and no library's: the ring pays once its blocks take longer than a message's latency.
  if (operation == "allreduce") {
    return *find_algorithm(operation, call.size / ranks < kibibytes(4) ? "recursive-doubling" : "ring");
  }
  return *find_algorithm(operation, operation == "alltoall" ? "pairwise" : "binomial");
}

}  // namespace hopcast
