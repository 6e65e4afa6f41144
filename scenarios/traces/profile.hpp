#pragma once

#include <numeric>
#include <string>
#include <vector>

#include "sim/units/quantities.hpp"

namespace hopcast {

/// Where the ranks of a program spent their time, from the end of MPI_Init to MPI_Finalize.
struct Profile {
  /// The kinds of call that communicate, and how often all ranks made each.
  std::vector<std::string> calls;
  std::vector<std::int64_t> counts;
  /// Each rank's total time.
  std::vector<Time> totals;
  /// The time in each kind of call, by rank and then by call. A rank's row may be shorter than `calls`.
  std::vector<std::vector<Time>> in_calls;

  Time communication(int rank) const {
    return std::accumulate(in_calls[rank].begin(), in_calls[rank].end(), Time());
  }
  /// The mean over the ranks, in microseconds.
  double mean(const auto& of_rank) const {
    double sum = 0;
    for (int rank = 0; rank < std::ssize(totals); ++rank) {
      sum += of_rank(rank).microseconds();
    }
    return sum / static_cast<double>(totals.size());
  }
  double mean_communication() const {
    return mean([this](int rank) { return communication(rank); });
  }
};

}  // namespace hopcast
