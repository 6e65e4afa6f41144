#include "validation/calibration/left_open.hpp"

#include <cmath>

#include "scenarios/uncertainty/distance.hpp"
#include "sim/units/percentile.hpp"

namespace hopcast {
namespace {

/// The 90th percentile of a normal distribution, in standard errors.
constexpr double errors_to_end = 1.28;
/// A standard error says nothing of the model's form, so we claim no cost better than this.
constexpr double least_factor = 1.05;

double two_places(double number) { return std::round(100 * number) / 100; }

/// Joins the factor that held before the fit with the standard error of a logarithm, as Bayes' rule does.
double narrowed(double before, double standard_error) {
  const double joined =
      1 / std::hypot(1 / std::log(before), 1 / (errors_to_end * std::max(standard_error, 1e-3)));
  return std::min(before, two_places(std::max(std::exp(joined), least_factor)));
}

}  // namespace

std::vector<MeasuredSeries> measured_series(const CalibrationState& state) {
  // An algorithm's series has only the sizes at which it ran.
  std::map<std::tuple<std::string, std::string, int, int, std::string>, Cases> by_job;
  for (const Case* each : state.cases) {
    const Experiment& e = each->experiment;
    const int ranks_per_node = each->is_lone_ping_pong() ? 1 : (e.ranks - 1) / e.nodes + 1;
    const bool is_local_pair =
        each->is_lone_ping_pong() && each->path != Path::network && e.ranks_per_node > 1;
    by_job[{e.benchmark, variant_of(each->scenario), is_local_pair ? 1 : e.nodes,
            is_local_pair ? 2 : ranks_per_node, state.outcomes.at(each).second}]
        .push_back(each);
  }
  std::vector<MeasuredSeries> all;
  for (const auto& [job, cases] : by_job) {
    const auto& [benchmark, variant, nodes, ranks_per_node, algorithm] = job;
    MeasuredSeries& series = all.emplace_back(MeasuredSeries{benchmark, nodes, ranks_per_node, Bytes::max()});
    series.variant = variant;
    series.algorithms.assign(algorithm.empty() ? 0 : 1, algorithm);
    std::vector<double> errors;
    for (const Case* each : cases) {
      series.smallest_size = std::min(series.smallest_size, each->experiment.size);
      series.largest_size = std::max(series.largest_size, each->experiment.size);
      errors.push_back(state.outcomes.at(each).first);
    }
    series.misfit = two_places(std::min(percentile(errors, 0.8), 1e3));
  }
  return all;
}

void narrow_uncertainty(UncertaintySettings& settings, const CalibrationState& state,
                        std::span<const ParameterEstimate> estimates) {
  const auto is_fitted = [estimates](const std::string& key) {
    const auto own = std::ranges::find(estimates, key, &ParameterEstimate::key);
    return own != estimates.end() && own->basis == Basis::fitted;
  };
  const bool is_nccl = state.model.mpi.nccl.has_value();
  for (const UnknownTraits& usual : uncertain_costs) {
    const UnknownTraits cost = as_in_library(usual, is_nccl);
    std::optional<double>& factor = settings.factors[cost.unknown];
    if (state.known.gives(std::string("uncertainty.") + cost.name)) {
      continue;
    }
    factor = state.known.gives(cost.key) ? 1 : factor.value_or(cost.usual_factor);
    const auto error = state.uncertainties.find(cost.key);
    // Collectives alone fix only a mixture of the network's costs, whatever its standard errors say.
    const bool is_seen = is_nccl || cost.scope != Scope::network || state.has_ping_pong(Path::network) ||
                         state.has_streams(Path::network);
    if (*factor > 1 && is_seen && (error != state.uncertainties.end() || is_fitted(cost.key))) {
      factor = narrowed(*factor, error == state.uncertainties.end() ? 0 : error->second);
    }
  }
  for (const UnknownTraits& fact : uncertain_facts) {
    std::optional<bool>& is_open = settings.is_open[fact.unknown];
    is_open = is_open.value_or(!state.known.gives(fact.key));
  }
}

}  // namespace hopcast
