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

}  // namespace

Benchmarks::Benchmarks(const Stopwatch& stopwatch, std::size_t least_size, std::size_t largest_size)
    : stopwatch_(stopwatch),
      least_(least_size),
      largest_(largest_size),
      input_(largest_size * most_sizes_in_buffer / sizeof(float)),
      output_(input_.size()) {}

std::vector<std::size_t> Benchmarks::sizes(std::size_t from, std::size_t factor) const {
  std::vector<std::size_t> all;
  for (std::size_t size = from; size <= largest_; size *= factor) {
    if (size >= least_) {
      all.push_back(size);
    }
  }
  return all;
}

/// Whether a send lasts until its receive is posted. The sender says when it has ended, and the receiver
/// waits a while for that word. Noise can only make the word late, so one try in which it came decides.
bool Benchmarks::send_waits(const Team& team, std::size_t size) {
  const double start = MPI_Wtime();
  round_trip(team, {"ping-pong", size});
  const double patience = 2e-3 + 2 * (MPI_Wtime() - start);
  int has_ended = 0;
  for (int attempt = 0; attempt < 5 && has_ended == 0; ++attempt) {
    MPI_Barrier(team.comm);
    if (team.rank == 0) {
      MPI_Send(input_.data(), as_count(size), MPI_BYTE, 1, 0, team.comm);
      MPI_Send(nullptr, 0, MPI_BYTE, 1, 1, team.comm);
    } else {
      for (const double end = MPI_Wtime() + patience; has_ended == 0 && MPI_Wtime() < end;) {
        MPI_Iprobe(0, 1, team.comm, &has_ended, MPI_STATUS_IGNORE);
      }
      MPI_Recv(output_.data(), as_count(size), MPI_BYTE, 0, 0, team.comm, MPI_STATUS_IGNORE);
      MPI_Recv(nullptr, 0, MPI_BYTE, 0, 1, team.comm, MPI_STATUS_IGNORE);
    }
    MPI_Bcast(&has_ended, 1, MPI_INT, 1, team.comm);
  }
  return has_ended == 0;
}

std::size_t Benchmarks::eager_limit(const Team& team) {
  std::size_t eager = 1;
  std::size_t waiting = std::min<std::size_t>(largest_, 1 << 20);
  if (send_waits(team, eager) || !send_waits(team, waiting)) {
    return 0;
  }
  while (waiting > eager + 1) {
    const std::size_t middle = (eager + waiting) / 2;
    (send_waits(team, middle) ? waiting : eager) = middle;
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
  if (limit >= least_) {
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

void Benchmarks::collectives(const Team& team, const std::vector<Collective>& all, const Row& label) {
  for (const Collective& collective : all) {
    Row row = label;
    row.benchmark = collective.name;
    row.algorithm = collective.algorithm;
    const bool is_barrier = collective.data == Collective::Data::none;
    const std::size_t blocks = collective.data == Collective::Data::blocks ? team.size() : 1;
    for (const std::size_t size : is_barrier ? std::vector<std::size_t>{0} : sizes(sizeof(float), 2)) {
      row.size = size;
      if (is_barrier && least_ <= 1) {
        stopwatch_.time_loop(team, row, [&] { collective.run({}); });
      } else if (!is_barrier && size * blocks <= largest_ * most_sizes_in_buffer) {
        const Buffers buffers{input_.data(), output_.data(), as_count(size / sizeof(float))};
        stopwatch_.time_from_barrier(team, row, [&] { collective.run(buffers); });
      }
    }
  }
}

}  // namespace hopcast::measure
