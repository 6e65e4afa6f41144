#include <algorithm>
#include <array>
#include <cmath>

#include "tools/measure/benchmarks.hpp"

namespace hopcast::measure {
namespace {

constexpr int sender = 0;
constexpr std::array<const char*, 2> side_names{"sender", "receiver"};

/// One transfer. `side` and `first` are the ranks that compute and that post first.
struct Trial {
  int side;
  int first;
  double lead_us;
  double compute_us;
};

void transfer(const Team& team, const Trial& trial, float* data, int size) {
  const double start = MPI_Wtime();
  if (team.rank != trial.first) {
    compute(trial.lead_us);
  }
  MPI_Request request = MPI_REQUEST_NULL;
  if (team.rank == sender) {
    MPI_Isend(data, size, MPI_BYTE, 1 - sender, 0, team.comm, &request);
  } else {
    MPI_Irecv(data, size, MPI_BYTE, sender, 0, team.comm, &request);
  }
  if (team.rank == trial.side) {
    compute(std::max(trial.lead_us - (MPI_Wtime() - start) * 1e6, 0.0) + trial.compute_us);
  }
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

std::string as_time(double microseconds) { return std::to_string(std::llround(microseconds * 1e3)) + "ns"; }

}  // namespace

void Benchmarks::overlap(const Team& team) {
  for (const std::size_t size : sizes(1, 2)) {
    // The time from the later post until the message is received and the side that computes has left its
    // wait.
    const auto length = [&](const Trial& trial) {
      const double own =
          stopwatch_.median_time(team, [&] { transfer(team, trial, output_.data(), as_count(size)); }, true);
      double longest = team.rank != sender || trial.side == sender ? own - trial.lead_us : 0;
      MPI_Allreduce(MPI_IN_PLACE, &longest, 1, MPI_DOUBLE, MPI_MAX, team.comm);
      return longest;
    };
    const double alone = length({sender, sender, 0, 0});
    for (const int side : {0, 1}) {
      for (const int first : {0, 1}) {
        const Trial trial{side, first, alone / 2, alone};
        Row row{"overlap", size};
        row.further = {{"side", side_names.at(side)},
                       {"first", side_names.at(first)},
                       {"lead", as_time(trial.lead_us)},
                       {"compute", as_time(trial.compute_us)}};
        stopwatch_.write(team, row, "barrier", "max", length(trial));
      }
    }
  }
}

}  // namespace hopcast::measure
