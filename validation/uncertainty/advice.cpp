#include "validation/uncertainty/advice.hpp"

#include <cmath>

#include "scenarios/results/simulation.hpp"
#include "scenarios/sweeps/run.hpp"
#include "scenarios/uncertainty/assessment.hpp"
#include "sim/process/heartbeat.hpp"
#include "sim/units/text.hpp"
#include "validation/uncertainty/remedies.hpp"

namespace hopcast {
namespace {

constexpr std::size_t most_advised_points = 12;
/// We assume that a benchmark leaves a cost that it determines known to within this factor.
constexpr double fitted_factor = 1.1;
/// A smaller change of the width is not worth a line.
constexpr double least_narrowing = 1.01;

constexpr double least_listed_share = 0.005;

/// All that one point's interval is made of, so that it can be weighed again under more evidence.
struct AdvisedPoint {
  RunShape run;
  ResponseEstimate estimate;
  Effects responses;
  Evidence evidence;
  UncertaintySettings settings;

  Uncertainty uncertainty() const { return weigh(responses, run, estimate.communication, evidence); }

  bool has_measured(const MeasuredSeries& wanted) const {
    return !evidence.is_altered && std::ranges::any_of(evidence.measured, [&](const MeasuredSeries& series) {
      return series.benchmark == wanted.benchmark && series.variant.empty() && series.nodes == wanted.nodes &&
             series.ranks_per_node == wanted.ranks_per_node && series.largest_size >= wanted.largest_size;
    });
  }

  double width_after(const Remedy& remedy) const {
    if (remedy.series && has_measured(*remedy.series)) {
      return uncertainty().interval().width();
    }
    AdvisedPoint after = *this;
    for (const Unknown input : remedy.determines) {
      const std::optional<double>& factor = settings.factors[input];
      const auto left = static_cast<float>(
          remedy.series && factor ? std::log(fitted_factor) / std::log(std::max(*factor, fitted_factor)) : 0);
      after.responses[input] = {left * responses[input].at_low, left * responses[input].at_high};
    }
    if (remedy.series) {
      after.evidence.is_altered = false;
      after.evidence.measured.resize(evidence.is_altered ? 0 : evidence.measured.size());
      after.evidence.measured.push_back(*remedy.series);
      // A new series will be fitted no better than the nearest one is.
      after.evidence.measured.back().misfit = distance_of(run, evidence.measured).misfit;
    }
    return after.uncertainty().interval().width();
  }
};

AdvisedPoint examine(const Scenario& scenario, int threads) {
  if (!has_interval(scenario)) {
    throw InputError(
        scenario.uncertainty.method == IntervalMethod::none
            ? "uncertainty.method is none, so there is no interval to narrow"
            : "a machine of bare LogGP values is exact; advice is for a preset or a calibrated machine");
  }
  const SimulatedPoint point = simulate_job(scenario);
  if (point.outcome.slowest() == Time()) {
    throw InputError("the run takes no time, so it has no interval");
  }
  const MachineUse use = use_of(scenario, point.outcome);
  const auto resimulate = [&point](const Scenario& varied) {
    return change_under(varied, point.result.time_us);
  };
  return {shape_of(scenario, point.outcome, use), estimate_responses(scenario, point.outcome, use),
          simulate_responses(scenario, use, resimulate, threads), Evidence::of(scenario),
          scenario.uncertainty};
}

/// Points from first to last. An even stride would keep to one value of the key that varies fastest.
std::vector<std::size_t> some_points(std::size_t count) {
  std::vector<std::size_t> points;
  const std::size_t taken = std::min(count, most_advised_points);
  for (std::size_t index = 0; index < taken; ++index) {
    const std::size_t first = index * count / taken;
    points.push_back(first + mix_bits(index) % ((index + 1) * count / taken - first));
  }
  return points;
}

double geometric_mean(const std::vector<AdvisedPoint>& points, const auto& figure) {
  double logarithms = 0;
  for (const AdvisedPoint& point : points) {
    logarithms += std::log(figure(point));
  }
  return std::exp(logarithms / static_cast<double>(points.size()));
}

std::vector<Contribution> contributions_to(const std::vector<AdvisedPoint>& points) {
  std::vector<Contribution> all;
  double squares = 0;
  for (const UnknownTraits& traits : unknown_traits) {
    const double width = geometric_mean(points, [&traits](const AdvisedPoint& point) {
      return std::exp(point.uncertainty().effects[traits.unknown].width());
    });
    all.push_back({traits.unknown, width, std::pow(std::log(width), 2)});
    squares += all.back().share;
  }
  std::erase_if(all,
                [squares](const Contribution& each) { return each.share <= least_listed_share * squares; });
  std::ranges::for_each(all, [squares](Contribution& each) { each.share /= squares; });
  std::ranges::stable_sort(all, std::greater(), &Contribution::width);
  return all;
}

}  // namespace

Advice advise(const ScenarioSet& scenarios, int max_nodes, const Effort& effort) {
  if (max_nodes < 1) {
    throw InputError("`max_nodes` must be at least 1");
  }
  Advice advice;
  const std::vector<std::size_t> chosen = some_points(scenarios.size());
  if (chosen.size() < scenarios.size()) {
    advice.notes.push_back(
        fmt::format("the advice is from {} of the sweep's {} points", chosen.size(), scenarios.size()));
  }
  std::vector<AdvisedPoint> points;
  std::vector<RunShape> runs;
  ProgressMeter meter(chosen.size(), "the points");
  for (const std::size_t point : chosen) {
    const std::string keys = scenarios.describe(point);
    const Scenario scenario =
        in_context(keys.empty() ? keys : "at " + keys, [&] { return scenarios.scenario(point); });
    advice.notes.insert(advice.notes.end(), scenario.notes.begin(), scenario.notes.end());
    runs.push_back(points.emplace_back(examine(scenario, effort.threads)).run);
    meter.advance();
  }
  advice.width = geometric_mean(
      points, [](const AdvisedPoint& point) { return point.uncertainty().interval().width(); });
  advice.estimated_width = geometric_mean(points, [](const AdvisedPoint& point) {
    return weigh(point.estimate.responses, point.run, point.estimate.communication, point.evidence)
        .interval()
        .width();
  });
  advice.contributions = contributions_to(points);
  for (Remedy& remedy : remedies_for(runs, scenarios.scenario(chosen.front()), max_nodes)) {
    remedy.suggestion.width =
        geometric_mean(points, [&remedy](const AdvisedPoint& point) { return point.width_after(remedy); });
    if (remedy.suggestion.width * least_narrowing < advice.width) {
      advice.suggestions.push_back(std::move(remedy.suggestion));
    }
  }
  std::ranges::stable_sort(advice.suggestions, {}, &Suggestion::width);
  if (const Evidence& evidence = points.front().evidence;
      evidence.is_of_real_machine && evidence.measured.empty()) {
    advice.notes.emplace_back(scenarios.scenario(chosen.front()).mpi.nccl
                                  ? "a first calibration needs such a run on one node and on two"
                                  : "a first calibration also needs osu_latency and osu_mbw_mr on two nodes, "
                                    "and your mpi.library; from "
                                    "a "
                                    "collective alone it may fit that one and get the rest wrong");
  } else if (evidence.is_altered) {
    advice.notes.emplace_back(
        "the scenario changes the calibrated costs, so only a benchmark on such a machine would narrow its "
        "interval");
  }
  return advice;
}

}  // namespace hopcast
