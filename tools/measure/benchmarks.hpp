#pragma once

#include <vector>

#include "tools/measure/stopwatch.hpp"

namespace hopcast::measure {

/// Each does what the workload of the same name simulates. All members of a team call it together.
class Benchmarks {
 public:
  Benchmarks(const Stopwatch& stopwatch, std::size_t largest_size);

  /// Ping-pongs, parametrised round trips and streams, on a team of two.
  void pair(const Team& team);
  /// Streams from each rank of the team's first half to one of its second.
  void streams(const Team& team, bool bidirectional, std::size_t factor);
  /// Copies and reductions, on all ranks at once.
  void local(const Team& team);
  void collectives(const Team& team);

 private:
  std::vector<std::size_t> sizes(std::size_t from, std::size_t factor) const;
  bool send_waits(const Team& team, std::size_t size, double pause_us);
  /// Zero if no size shows it.
  std::size_t eager_limit(const Team& team);
  void round_trip(const Team& team, const Row& row);
  void exchange(const Team& team, std::size_t size);

  const Stopwatch& stopwatch_;
  std::size_t largest_;
  std::vector<float> input_;
  std::vector<float> output_;
};

}  // namespace hopcast::measure
