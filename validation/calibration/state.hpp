#pragma once

#include <map>
#include <string>
#include <vector>

#include "validation/calibration/fit.hpp"
#include "validation/comparison/comparison.hpp"

namespace hopcast {

/// Assumed, until measurements say otherwise: a socket's cache has this many times its memory's bandwidth.
constexpr double usual_cache_speed = 1.5;

/// What one round of `infer_algorithms` has found of a case.
struct AlgorithmTrials {
  std::vector<Prediction> by_candidate;
  std::size_t likeliest = 0;
};

/// What the stages of a calibration share.
struct CalibrationState {
  /// What the user knows, and the fit must keep.
  const Setup& known;
  const Effort& effort;
  Cases cases;
  /// The user's and the preset's values.
  Model prior;
  Model model;
  int rails = 1;
  /// For each key that was fitted, the least standard error of its logarithm in any size range.
  std::map<std::string, double> uncertainties;
  std::vector<std::string> notes;
  std::map<const Case*, AlgorithmTrials> trials;
  /// The messages of each case when it was last simulated, as a measure of the effort.
  MessageCounts messages;
  /// The error that nine tenths of the cases are within, under the final model.
  std::optional<double> misfit;
  /// A ping-pong was measured within a socket, and none between two.
  bool assumes_cross_socket = false;

  /// Makes a fitted model the current one, and records its uncertainties.
  void adopt(const Fitted& fitted, const std::vector<FitParameter>& parameters) {
    model = fitted.model;
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      record(parameters[index].key, fitted.uncertainties[index]);
    }
  }
  void record(const std::string& key, double uncertainty) {
    double& least = uncertainties.try_emplace(key, uncertainty).first->second;
    least = std::min(least, uncertainty);
  }
  bool is_determined(const std::string& key) const {
    constexpr double most_uncertainty = 0.25;
    return uncertainties.contains(key) && uncertainties.at(key) < most_uncertainty;
  }
  Cases on(Path path) const {
    return cases_where(cases, [path](const Case& each) { return each.path == path; });
  }

  bool has_streams(Path path) const {
    return std::ranges::any_of(on(path),
                               [](const Case* each) { return !each->experiment.traits().times_latency; });
  }
  bool has_ping_pong(Path path) const {
    return std::ranges::any_of(on(path),
                               [](const Case* each) { return each->experiment.traits().times_latency; });
  }
};

// The stages, in their order.

/// Fits a path's size ranges, eager limit and costs to the benchmarks between pairs on it.
void fit_path(CalibrationState& state, Path path);
/// Fits the node's costs, and those of any path that no pair measured, to all other benchmarks.
void fit_node(CalibrationState& state, bool is_first_round);
/// Infers rules for collectives whose times the library's choices do not explain. True if any rule changed.
bool infer_algorithms(CalibrationState& calibration);
/// Learns the corrections of collectives, and records the misfit that is left.
void learn_corrections(CalibrationState& state);

}  // namespace hopcast
