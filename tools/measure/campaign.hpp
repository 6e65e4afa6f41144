#pragma once

#include <string>
#include <vector>

#include "tools/measure/stopwatch.hpp"

namespace hopcast::measure {

/// What to measure.
struct Plan {
  std::vector<std::string> suites{"pairs", "local", "collectives"};
  std::size_t least_size = 1;
  std::size_t largest_size = 4 << 20;
  int ports = 2;
  int sites = 2;
  std::size_t background = 1 << 20;

  bool has(const std::string& suite) const;
  /// Throws std::invalid_argument if a suite is unknown, or cannot run on the job.
  void check(const Team& job) const;
};

/// Runs each suite of the plan on the parts of the job that it needs. All ranks call it together.
void run_campaign(const Plan& plan, const Team& job, const Stopwatch& stopwatch);

}  // namespace hopcast::measure
