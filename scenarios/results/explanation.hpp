#pragma once

#include "scenarios/sweeps/run.hpp"

namespace hopcast {

/// How the time answers to one of the network's parameters, in every size range and at every site.
struct Sensitivity {
  std::string parameter;
  /// The time's slope: how many times the parameter counts, or for G, how many bytes.
  double slope;
  /// The share of the time that it accounts for: 1% more of it costs this many percent.
  double elasticity;
  /// The slope over a step ten times as long, where that is much different.
  std::optional<double> other_slope;
};

/// Why a point takes its time.
struct Explanation {
  static constexpr std::array<int, 2> slowdowns_percent{1, 5};

  /// With its critical path, and its links by how busy they are.
  Result result;
  /// Empty if no message crosses the network.
  std::vector<Sensitivity> sensitivities;
  /// How much more L the run takes before it is longer by each of those; nothing if no amount does that.
  std::array<std::optional<double>, slowdowns_percent.size()> tolerated_latency_us;
};

/// The sensitivities and tolerances come from runs with the parameter changed, about twenty in all for each
/// point.
std::vector<Explanation> explain(const ScenarioSet& scenarios, int threads = 1,
                                 const std::optional<TimelineScope>& timeline = {});

}  // namespace hopcast
