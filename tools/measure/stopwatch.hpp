#pragma once

#include <array>
#include <functional>
#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "tools/measure/team.hpp"

namespace hopcast::measure {

/// The columns of measurement CSV that a benchmark fills in. Zero leaves one empty.
struct Row {
  std::string benchmark;
  std::size_t size = 0;
  std::string operation;
  int pairs = 0;
  int window = 0;
  bool bidirectional = false;
  bool acknowledged = false;
  double delay_us = 0;
  std::string protocol;
  std::string algorithm;
  /// The columns that few benchmarks have, by their names in `further_columns`.
  std::map<std::string, std::string> further;
};

inline constexpr std::array<const char*, 7> further_columns{"sync", "ports",   "side",      "first",
                                                            "lead", "compute", "background"};

/// Repeats work on a team, and has the team's rank 0 write the median of several batches as CSV.
class Stopwatch {
 public:
  using Work = std::function<void()>;

  Stopwatch(std::ostream& out, double seconds_for_point) : out_(out), seconds_(seconds_for_point) {}

  void write_header() const;
  /// Back to back. Returns the slowest rank's microseconds, times `share`.
  double time_loop(const Team& team, const Row& row, const Work& work, double share = 1) const;
  /// Each rank times itself from when it leaves a barrier.
  void time_from_barrier(const Team& team, const Row& row, const Work& work) const;
  /// This rank's microseconds for one call, back to back or each behind a barrier.
  double median_time(const Team& team, const Work& work, bool barriers) const;
  void write(const Team& team, const Row& row, const char* method, const char* statistic, double us) const;

 private:
  std::ostream& out_;
  double seconds_;
};

/// Keeps the core busy, away from the MPI library's progress engine.
void compute(double microseconds);

}  // namespace hopcast::measure
