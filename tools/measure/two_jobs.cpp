#include "tools/measure/benchmarks.hpp"

namespace hopcast::measure {

void Benchmarks::two_jobs(const Team& team, std::size_t streamed_size) {
  const bool is_timed = team.rank / team.ranks_per_node % 2 == 0;
  const Team job = team.every_second_node();
  // The timed job's ranks enter this barrier when they are done.
  MPI_Request ended = MPI_REQUEST_NULL;
  if (is_timed) {
    Row label;
    label.further["background"] = std::to_string(streamed_size);
    collectives(job, library_collectives(job), label);
  }
  MPI_Ibarrier(team.comm, &ended);
  std::vector<char> data(is_timed ? 0 : streamed_size);
  const int half = job.size() / 2;
  for (int stops = is_timed ? 1 : 0; stops == 0;) {
    if (job.rank < half) {
      MPI_Send(data.data(), as_count(streamed_size), MPI_BYTE, job.rank + half, 0, job.comm);
    } else if (job.rank < 2 * half) {
      MPI_Recv(data.data(), as_count(streamed_size), MPI_BYTE, job.rank - half, 0, job.comm,
               MPI_STATUS_IGNORE);
    }
    MPI_Test(&ended, &stops, MPI_STATUS_IGNORE);
    // This is also the barrier that follows each round of a simulated background job.
    MPI_Allreduce(MPI_IN_PLACE, &stops, 1, MPI_INT, MPI_MIN, job.comm);
  }
  // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Ibarrier
  MPI_Wait(&ended, MPI_STATUS_IGNORE);
}

}  // namespace hopcast::measure
