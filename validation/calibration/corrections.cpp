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

/// A library is taken to choose well, so its other algorithms are at least this much slower than its choice.
constexpr double rival_margin = 0.1;
constexpr double largest_handicap = 2.3;

/// What one case has shown of one algorithm.
struct Lesson {
  std::optional<Correction> correction;
  double log_factor = 0;
  /// Of the prediction, with the factor.
  double error;
  std::string algorithm;
};

double error_of(const Case& each, const Prediction& prediction) {
  return each.residuals(prediction).back() * each.observations.back().tolerance;
}

bool can_correct(const Case& each) {
  return each.shows_algorithm() && each.experiment.count("groups", 1) == 1;
}

Correction correction_for(const Case& each, const std::string& algorithm) {
  return {*each.experiment.collective(), algorithm, spread_of(each.spans_nodes(), each.shares_nodes()),
          each.experiment.size,          1,         each.from_ranks};
}

/// The share of a time that is the hosts' work, from one more simulation with a factor of e to the `tried`.
double share_of_hosts(const Case& each, Model model, Correction correction, double error, double tried) {
  correction.host_work = std::exp(tried);
  model.mpi.collectives.corrections = {correction};
  return std::clamp((error_of(each, each.simulate(model)) - error) / tried, 0.0, 1.0);
}

Lesson learn_from(const Case& each, const Model& model, bool may_correct) {
  const Prediction bare = each.simulate(model);
  const double error = error_of(each, bare);
  if (!may_correct || !can_correct(each)) {
    return {.error = error, .algorithm = bare.algorithm};
  }
  const Correction correction = correction_for(each, bare.algorithm);
  if (std::abs(error) < least_error) {
    return {correction, 0, error, bare.algorithm};
  }
  const double share =
      share_of_hosts(each, model, correction, error, std::clamp(-error, -largest_change, largest_change));
  const double log_factor =
      std::clamp(-error * share / std::pow(std::max(share, least_share), 2), -largest_change, largest_change);
  return {correction, log_factor, error + share * log_factor, bare.algorithm};
}

/// The library's other algorithms may win on more nodes, but cannot be faster on these than what was
/// measured. Nor are they taken to be leaner than the one that ran.
std::vector<Lesson> learn_rivals(const Case& each, Model model, const RuleTable& repertoire,
                                 const Lesson& own) {
  const auto operation = static_cast<std::size_t>(own.correction->operation);
  std::vector<Lesson> lessons;
  for (const Rule& rule : repertoire.at(operation)) {
    if (rule.algorithm == own.correction->algorithm ||
        each.experiment.size >= rule.size_below.value_or(Bytes::max())) {
      continue;
    }
    model.mpi.collectives.rules.at(operation) = {{rule.algorithm, rule.tuning}};
    const Prediction bare = each.simulate(model);
    if (bare.algorithm != rule.algorithm) {
      continue;
    }
    const Correction correction = correction_for(each, rule.algorithm);
    const double error = error_of(each, bare);
    double needed = 0;
    if (const double lead = std::min(rival_margin - error, largest_handicap); lead > least_error) {
      needed = lead / std::max(share_of_hosts(each, model, correction, error, lead), lead / largest_handicap);
    }
    lessons.push_back({correction, std::max(needed, own.log_factor)});
  }
  return lessons;
}

}  // namespace

void learn_corrections(CalibrationState& state) {
  const bool may_correct = !state.known.gives("mpi.corrections");
  state.model.mpi.collectives.corrections = state.prior.mpi.collectives.corrections;
  std::vector<std::vector<Lesson>> lessons(state.cases.size());  // the first is of the algorithm that ran
  ProgressMeter meter(lessons.size(), "the corrections");
  in_parallel(lessons.size(), state.effort.threads, [&](std::size_t index) {
    const Case& each = *state.cases[index];
    const Lesson own = learn_from(each, state.model, may_correct);
    if (own.correction && state.repertoire && each.experiment.algorithm.empty()) {
      lessons[index] = learn_rivals(each, state.model, *state.repertoire, own);
    }
    lessons[index].insert(lessons[index].begin(), own);
    meter.advance();
  });

  std::vector<double> errors;
  std::map<std::tuple<Collective, RankSpread, int, std::string, Bytes>, std::vector<double>> factors;
  for (auto each = state.cases.begin(); const std::vector<Lesson>& of_case : lessons) {
    errors.push_back(std::abs(std::expm1(of_case.front().error)));
    state.outcomes[*each++] = {errors.back(), of_case.front().algorithm};
    for (const Lesson& lesson : of_case) {
      if (const std::optional<Correction>& own = lesson.correction) {
        factors[{own->operation, own->ranks, own->from_ranks, own->algorithm, own->size}].push_back(
            lesson.log_factor);
      }
    }
  }
  state.misfit = percentile(errors, 0.9);
  std::vector<Correction>& learnt = state.model.mpi.collectives.corrections;
  for (const auto& [where, logs] : factors) {
    const auto& [operation, ranks, from_ranks, algorithm, size] = where;
    learnt.push_back(
        {operation, algorithm, ranks, size, std::round(100 * std::exp(median(logs))) / 100, from_ranks});
  }
  if (may_correct &&
      std::ranges::all_of(learnt, [](const Correction& each) { return each.host_work == 1; })) {
    learnt.clear();
  }
}

}  // namespace hopcast
