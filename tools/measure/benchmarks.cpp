#include "tools/measure/benchmarks.hpp"

#include <algorithm>
#include <cstring>
#include <set>

namespace hopcast::measure {
namespace {

constexpr int round_trip_window = 16;
constexpr std::size_t stream_window = 64;
/// Of a rank's buffer in an all-to-all or an allgather, and of a stream's window.
constexpr std::size_t most_sizes_in_buffer = 8;

int as_count(std::size_t size) { return static_cast<int>(size); }

}  // namespace

Benchmarks::Benchmarks(const Stopwatch& stopwatch, std::size_t largest_size)
    : stopwatch_(stopwatch),
      largest_(largest_size),
      input_(largest_size * most_sizes_in_buffer / sizeof(float)),
      output_(input_.size()) {}

std::vector<std::size_t> Benchmarks::sizes(std::size_t from, std::size_t factor) const {
  std::vector<std::size_t> all;
  for (std::size_t size = from; size <= largest_; size *= factor) {
    all.push_back(size);
  }
  return all;
}

/// Whether a send lasts until a late receive is posted. Noise only lengthens it, so the shortest try counts.
bool Benchmarks::send_waits(const Team& team, std::size_t size, double pause_us) {
  double shortest = pause_us;
  for (int attempt = 0; attempt < 5; ++attempt) {
    MPI_Barrier(team.comm);
    if (team.rank == 0) {
      compute(pause_us / 10);  // until the receiver has left the barrier
      const double start = MPI_Wtime();
      MPI_Send(input_.data(), as_count(size), MPI_BYTE, 1, 0, team.comm);
      shortest = std::min(shortest, (MPI_Wtime() - start) * 1e6);
    } else {
      // It polls meanwhile, since an eager send may need that much of its receiver.
      for (const double end = MPI_Wtime() + pause_us / 1e6; MPI_Wtime() < end;) {
        int found = 0;
        MPI_Iprobe(0, 1, team.comm, &found, MPI_STATUS_IGNORE);
      }
      MPI_Recv(output_.data(), as_count(size), MPI_BYTE, 0, 0, team.comm, MPI_STATUS_IGNORE);
    }
  }
  return team.agreed(shortest) > pause_us / 2;
}

std::size_t Benchmarks::eager_limit(const Team& team) {
  constexpr double pause_us = 2000;
  std::size_t eager = 1;
  std::size_t waiting = std::min<std::size_t>(largest_, 1 << 20);
  if (send_waits(team, eager, pause_us) || !send_waits(team, waiting, pause_us)) {
    return 0;
  }
  while (waiting > eager + 1) {
    const std::size_t middle = (eager + waiting) / 2;
    (send_waits(team, middle, pause_us) ? waiting : eager) = middle;
  }
  return eager;
}

void Benchmarks::round_trip(const Team& team, const Row& row) {
  const int peer = 1 - team.rank;
  const int count = as_count(row.size);
  for (int index = 0; index < std::max(row.window, 1); ++index) {
    if (team.rank == 1) {
      MPI_Recv(output_.data(), count, MPI_BYTE, peer, 0, team.comm, MPI_STATUS_IGNORE);
      continue;
    }
    if (index > 0 && row.delay_us > 0) {
      compute(row.delay_us);
    }
    MPI_Send(input_.data(), count, MPI_BYTE, peer, 0, team.comm);
  }
  if (team.rank == 0) {
    MPI_Recv(output_.data(), count, MPI_BYTE, peer, 0, team.comm, MPI_STATUS_IGNORE);
  } else {
    MPI_Send(input_.data(), count, MPI_BYTE, peer, 0, team.comm);
  }
}

void Benchmarks::exchange(const Team& team, std::size_t size) {
  MPI_Sendrecv(input_.data(), as_count(size), MPI_BYTE, 1 - team.rank, 0, output_.data(), as_count(size),
               MPI_BYTE, 1 - team.rank, 0, team.comm, MPI_STATUS_IGNORE);
}

void Benchmarks::pair(const Team& team) {
  std::set<std::size_t> all;
  for (const std::size_t from : {1, 3}) {
    const std::vector<std::size_t> more = sizes(from, 2);
    all.insert(more.begin(), more.end());
  }
  const std::size_t limit = eager_limit(team);
  if (limit > 0) {
    all.insert({limit, limit + 1});
  }
  for (const std::size_t size : all) {
    Row row{"ping-pong", size};
    if (limit > 0) {
      row.protocol = size > limit ? "rendezvous" : "eager";
    }
    const auto work = [&] { round_trip(team, row); };
    const double one_way = stopwatch_.time_loop(team, row, work, 0.5);
    if ((size & (size - 1)) == 0) {
      stopwatch_.time_loop(team, {"stream", size, "", 1, 1, true}, [&] { exchange(team, size); });
      row.benchmark = "round-trip";
      row.window = round_trip_window;
      stopwatch_.time_loop(team, row, work);
      row.delay_us = 2 * one_way;
      stopwatch_.time_loop(team, row, work);
    }
  }
  streams(team, false, 2);
  streams(team, true, 4);
}

void Benchmarks::streams(const Team& team, bool bidirectional, std::size_t factor) {
  const int pairs = team.size() / 2;
  const bool leads = team.rank < pairs;
  const int peer = leads ? team.rank + pairs : team.rank - pairs;
  std::vector<MPI_Request> requests;
  for (const std::size_t size : sizes(1, factor)) {
    const int window = as_count(std::min(stream_window, largest_ * most_sizes_in_buffer / size));
    stopwatch_.time_loop(team, {"stream", size, "", pairs, window, bidirectional, !bidirectional}, [&] {
      requests.clear();
      // As in osu_bw, a window's messages share one buffer, so that they stay in the cache as a ping-pong's
      // do.
      for (int index = 0; index < window && (!leads || bidirectional); ++index) {
        MPI_Irecv(output_.data(), as_count(size), MPI_BYTE, peer, 0, team.comm, &requests.emplace_back());
      }
      for (int index = 0; index < window && (leads || bidirectional); ++index) {
        MPI_Isend(input_.data(), as_count(size), MPI_BYTE, peer, 0, team.comm, &requests.emplace_back());
      }
      MPI_Waitall(as_count(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
      if (!bidirectional && leads) {
        MPI_Recv(output_.data(), 4, MPI_BYTE, peer, 1, team.comm, MPI_STATUS_IGNORE);
      } else if (!bidirectional) {
        MPI_Send(input_.data(), 4, MPI_BYTE, peer, 1, team.comm);
      }
    });
  }
}

void Benchmarks::local(const Team& team) {
  for (std::size_t size = 4096; size <= largest_ * most_sizes_in_buffer; size *= 2) {
    stopwatch_.time_loop(team, {"local", size, "copy"},
                         [&] { std::memcpy(output_.data(), input_.data(), size); });
    stopwatch_.time_loop(team, {"local", size, "reduce"}, [&] {
      MPI_Reduce_local(input_.data(), output_.data(), as_count(size / sizeof(float)), MPI_FLOAT, MPI_SUM);
    });
  }
}

void Benchmarks::collectives(const Team& team) {
  const float* in = input_.data();
  float* out = output_.data();
  stopwatch_.time_loop(team, {"barrier"}, [&] { MPI_Barrier(team.comm); });
  for (const std::size_t size : sizes(sizeof(float), 2)) {
    const int count = as_count(size / sizeof(float));
    const auto time = [&](const char* name, const Stopwatch::Work& work) {
      stopwatch_.time_from_barrier(team, {name, size}, work);
    };
    time("bcast", [&] { MPI_Bcast(out, count, MPI_FLOAT, 0, team.comm); });
    time("reduce", [&] { MPI_Reduce(in, out, count, MPI_FLOAT, MPI_SUM, 0, team.comm); });
    time("allreduce", [&] { MPI_Allreduce(in, out, count, MPI_FLOAT, MPI_SUM, team.comm); });
    if (size * team.size() <= largest_ * most_sizes_in_buffer) {
      time("allgather", [&] { MPI_Allgather(in, count, MPI_FLOAT, out, count, MPI_FLOAT, team.comm); });
      time("alltoall", [&] { MPI_Alltoall(in, count, MPI_FLOAT, out, count, MPI_FLOAT, team.comm); });
    }
  }
}

}  // namespace hopcast::measure
