#include "tools/measure/stopwatch.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace hopcast::measure {
namespace {

constexpr int batches = 7;

/// Seconds for each call.
double batch_time(const Team& team, const Stopwatch::Work& work, bool barriers, int calls) {
  double spent = 0;
  for (int part = 0; part < (barriers ? calls : 1); ++part) {
    MPI_Barrier(team.comm);
    const double start = MPI_Wtime();
    for (int call = 0; call < (barriers ? 1 : calls); ++call) {
      work();
    }
    spent += MPI_Wtime() - start;
  }
  return spent / calls;
}

std::vector<double> of_all_ranks(const Team& team, double own) {
  std::vector<double> all(team.size());
  MPI_Allgather(&own, 1, MPI_DOUBLE, all.data(), 1, MPI_DOUBLE, team.comm);
  std::sort(all.begin(), all.end());
  return all;
}

std::string unless_zero(int count) { return count == 0 ? "" : std::to_string(count); }

}  // namespace

void compute(double microseconds) {
  const double end = MPI_Wtime() + microseconds / 1e6;
  while (MPI_Wtime() < end) {
  }
}

void Stopwatch::write_header() const {
  out_ << "benchmark,algorithm,nodes,ranks_per_node,size_bytes,statistic,time_us,method,placement,operation,"
          "pairs,window,bidirectional,acknowledged,delay,protocol";
  for (const char* column : further_columns) {
    out_ << ',' << column;
  }
  out_ << '\n';
}

double Stopwatch::median_time(const Team& team, const Work& work, bool barriers) const {
  // The batches grow until they are long enough, which also warms up connections and caches.
  work();
  int calls = 1;
  for (;; calls *= 2) {
    const double start = MPI_Wtime();
    batch_time(team, work, barriers, calls);
    if (team.agreed(MPI_Wtime() - start) * 2 * batches > seconds_) {
      break;
    }
  }
  std::array<double, batches> times{};
  std::generate(times.begin(), times.end(), [&] { return batch_time(team, work, barriers, calls); });
  std::sort(times.begin(), times.end());
  return times[batches / 2] * 1e6;
}

double Stopwatch::time_loop(const Team& team, const Row& row, const Work& work, double share) const {
  const double slowest = of_all_ranks(team, median_time(team, work, false)).back() * share;
  write(team, row, "loop", "max", slowest);
  return slowest;
}

void Stopwatch::time_from_barrier(const Team& team, const Row& row, const Work& work) const {
  const std::vector<double> times = of_all_ranks(team, median_time(team, work, true));
  write(team, row, "barrier", "mean", std::accumulate(times.begin(), times.end(), 0.0) / team.size());
  write(team, row, "barrier", "max", times.back());
}

void Stopwatch::write(const Team& team, const Row& row, const char* method, const char* statistic,
                      double us) const {
  if (team.rank == 0) {
    out_ << row.benchmark << ',' << row.algorithm << ',' << team.nodes << ',' << team.ranks_per_node << ','
         << row.size << ',' << statistic << ',' << us << ',' << method << ',' << team.placement << ','
         << row.operation << ',' << unless_zero(row.pairs) << ',' << unless_zero(row.window) << ','
         << (row.bidirectional ? "true," : ",") << (row.acknowledged ? "true," : ",")
         << (row.delay_us > 0 ? std::to_string(row.delay_us) + "us," : ",") << row.protocol;
    for (const char* column : further_columns) {
      out_ << ',' << (row.further.count(column) > 0 ? row.further.at(column) : "");
    }
    out_ << '\n' << std::flush;
  }
}

}  // namespace hopcast::measure
