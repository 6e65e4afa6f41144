#pragma once

#include <functional>
#include <string>
#include <vector>

#include "protocols/runtime/outcome.hpp"
#include "scenarios/format/scenario_set.hpp"
#include "scenarios/results/result.hpp"

namespace hopcast {

/// How far a long job has come, in points.
struct ProgressCount {
  std::size_t done = 0;
  std::size_t total = 0;
  std::size_t failed = 0;
  /// Points that were already in the journal when the job began.
  std::size_t resumed = 0;
};
/// A progress callback, which is called from one thread at a time.
using OnProgress = std::function<void(const ProgressCount&)>;

/// Resolves every point without running it, and returns their notes. Throws InputError, naming the point.
std::vector<std::string> check(const ScenarioSet& scenarios);

/// Verifies each point's collective. Throws WrongResult, naming the point, or InputError if there is none.
std::vector<Result> verify(const ScenarioSet& scenarios);

/// Checks every point, then visits them on `threads` threads. The error is the first point's that has one,
/// whatever the number of threads, and names the point.
void for_each_point(const ScenarioSet& scenarios, int threads, const std::function<void(std::size_t)>& visit);

/// Simulates one point with its repetitions, each after `adjust` has changed its resolved scenario.
Result run_point(const ScenarioSet& scenarios, std::size_t point, const Detail& detail = {},
                 const std::function<void(Scenario&)>& adjust = {});

/// Simulates each point as `for_each_point` visits it. The results are in point order.
std::vector<Result> run(const ScenarioSet& scenarios, int threads = 1, const Detail& detail = {});

}  // namespace hopcast
