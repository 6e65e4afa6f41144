#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "scenarios/format/scenario.hpp"
#include "validation/readers/measurement.hpp"

namespace hopcast {

/// What a benchmark would print.
struct Prediction {
  /// The time for each Statistic, in microseconds.
  std::array<double, 3> times{};
  std::string algorithm;
  /// The number of messages simulated, as a measure of the effort.
  std::int64_t messages = 0;
  /// A note on where the run goes past a calibrated machine's measurements.
  std::optional<std::string> caveat;
  /// Only `predict_with_interval` gives it.
  std::optional<Uncertainty> uncertainty;
  /// The algorithm's parameters.
  std::string tuning;

  double time(Statistic statistic) const { return times.at(static_cast<std::size_t>(statistic)); }
};

/// Runs the scenario's workload as the experiment's benchmark does, on `machine` under `mpi`.
Prediction predict(const Experiment& experiment, const Scenario& scenario, const Machine& machine,
                   const MpiSettings& mpi);
/// The same on the scenario's own machine, with the uncertainty of the slowest rank's time.
Prediction predict_with_interval(const Experiment& experiment, const Scenario& scenario);

}  // namespace hopcast
