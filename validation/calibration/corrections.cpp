#include <cmath>
#include <map>

#include "sim/process/heartbeat.hpp"
#include "sim/process/parallel.hpp"
#include "sim/units/percentile.hpp"
#include "validation/calibration/state.hpp"

namespace hopcast {
namespace {

// These are in logarithms of ratios.
/// A smaller error is left alone, since repeated measurements differ by as much.
constexpr double least_error = 0.03;
constexpr double largest_change = 1.2;
/// Where the hosts' work is below this share of a time, the error has other causes too, and is partly left.
constexpr double least_share = 0.4;

/// What one case has shown.
struct Lesson {
  std::optional<Correction> correction;
  double log_factor = 0;
  /// Of the prediction, with the factor.
  double error;
};

RankSpread spread_of(const Case& each) {
  if (!each.spans_nodes()) {
    return RankSpread::one_node;
  }
  return each.shares_nodes() ? RankSpread::shared_nodes : RankSpread::own_nodes;
}

Lesson learn_from(const Case& each, Model model, bool may_correct) {
  const auto error_of = [&each](const Prediction& prediction) {
    return each.residuals(prediction).back() * each.observations.back().tolerance;
  };
  const Prediction bare = each.simulate(model);
  const double error = error_of(bare);
  if (!may_correct || !each.shows_algorithm() || each.experiment.count("groups", 1) > 1) {
    return {.error = error};
  }
  Correction correction{*each.experiment.collective(), bare.algorithm, spread_of(each), each.experiment.size};
  if (std::abs(error) < least_error) {
    return {correction, 0, error};
  }
  // One trial shows the hosts' share of the time.
  const double tried = std::clamp(-error, -largest_change, largest_change);
  model.mpi.collectives.corrections = {correction};
  model.mpi.collectives.corrections.front().host_work = std::exp(tried);
  const double share = std::clamp((error_of(each.simulate(model)) - error) / tried, 0.0, 1.0);
  const double log_factor =
      std::clamp(-error * share / std::pow(std::max(share, least_share), 2), -largest_change, largest_change);
  return {correction, log_factor, error + share * log_factor};
}

}  // namespace

void learn_corrections(CalibrationState& state) {
  const bool may_correct = !state.known.gives("mpi.corrections");
  std::vector<Lesson> lessons(state.cases.size());
  ProgressMeter meter(lessons.size(), "the corrections");
  in_parallel(lessons.size(), state.effort.threads, [&](std::size_t index) {
    lessons[index] = learn_from(*state.cases[index], state.model, may_correct);
    meter.advance();
  });

  std::vector<double> errors;
  std::map<std::tuple<Collective, RankSpread, Bytes, std::string>, std::vector<double>> factors;
  for (const Lesson& lesson : lessons) {
    errors.push_back(std::abs(std::expm1(lesson.error)));
    if (const std::optional<Correction>& own = lesson.correction) {
      factors[{own->operation, own->ranks, own->size, own->algorithm}].push_back(lesson.log_factor);
    }
  }
  state.misfit = percentile(errors, 0.9);
  std::vector<Correction>& learnt = state.model.mpi.collectives.corrections;
  for (const auto& [where, logs] : factors) {
    const auto& [operation, ranks, size, algorithm] = where;
    learnt.push_back({operation, algorithm, ranks, size, std::round(100 * std::exp(median(logs))) / 100});
  }
  if (may_correct &&
      std::ranges::all_of(learnt, [](const Correction& each) { return each.host_work == 1; })) {
    learnt.clear();
  }
}

}  // namespace hopcast
