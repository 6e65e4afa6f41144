#pragma once

#include "scenarios/results/culprits.hpp"
#include "scenarios/results/path_picture.hpp"
#include "scenarios/sweeps/run.hpp"

namespace hopcast {

/// How the time responds to one of the network's parameters, changed in every size range and at every site.
struct Sensitivity {
  std::string parameter;
  /// The time's slope: how many times the parameter counts, or for G, how many bytes.
  double slope;
  /// The parameter's share of the time: raising it by 1% adds this many percent.
  double elasticity;
  /// The slope over a step ten times as long, where that is much different.
  std::optional<double> other_slope;
};

/// Why a point takes its time.
struct Explanation {
  static constexpr std::array<int, 2> slowdowns_percent{1, 5};

  /// The result, with its critical path and its links, the busiest first.
  Result result;
  /// Empty if no message crosses the network.
  std::vector<Sensitivity> sensitivities;
  /// The added latency that slows the run by each of `slowdowns_percent`; nothing if no amount does.
  std::array<std::optional<double>, slowdowns_percent.size()> tolerated_latency_us;
  /// The cables that add most to the critical path, and the windows that limit the job.
  std::vector<CostlyCable> cables;
  std::vector<LimitingWindow> windows;
  PathPicture picture;
  std::optional<double> time_if_all_repaired_us;
};

/// Explains each point. Sensitivities and tolerances come from about twenty runs with a parameter changed.
std::vector<Explanation> explain(const ScenarioSet& scenarios, int threads = 1,
                                 const std::optional<TimelineScope>& timeline = {});

}  // namespace hopcast
