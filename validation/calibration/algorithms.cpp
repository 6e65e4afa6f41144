// Which algorithm ran at each size is a hidden state, and the likeliest sequence of states is found as in
// Viterbi (1967). Leaving the library's choice costs a little at each size, and each switch costs more.

#include <limits>

#include "sim/process/parallel.hpp"
#include "validation/calibration/state.hpp"

namespace hopcast {
namespace {

constexpr std::array<double, 8> copy_counts{0, 0.25, 0.5, 0.75, 1, 1.5, 2, 3};
// In the units of `loss`, where a point that is off by 20% costs 2.4.
constexpr double departure_cost = 1;
constexpr double copy_cost = 0.4;
constexpr double algorithm_switch_cost = 5;
constexpr double copy_switch_cost = 1.5;
/// A named library keeps its own choices unless others remove this share of the misfit.
constexpr double convincing_share = 0.5;

struct State {
  /// The algorithm; null for the library's own choice.
  const Algorithm* algorithm;
  std::optional<int> radix;
  double copies;
};

class Inference {
 public:
  Inference(const CalibrationState& calibration, Collective operation, Cases cases)
      : calibration_(calibration), operation_(operation), cases_(std::move(cases)) {
    shares_nodes_ = std::ranges::all_of(cases_, &Case::shares_nodes);
    const bool shares_any = std::ranges::any_of(cases_, &Case::shares_nodes);
    std::vector<State> candidates{{}};
    for (const Algorithm& algorithm : algorithms(operation)) {
      const bool is_multi_port = algorithm.takes.ports == TuningDefaults::all_rails;
      // Two nodes of one cluster cannot show sites, or what switches gain.
      const bool needs_more = algorithm.traits.spans_sites || algorithm.needs.consult != nullptr;
      if (!is_multi_port && !needs_more && !algorithm.traits.is_for_two_ranks) {
        candidates.push_back({&algorithm});
      }
      if (algorithm.traits.has_trees_in_nodes) {  // vendors' trees in shared memory are often flat
        candidates.insert(candidates.end(), {{&algorithm, 4}, {&algorithm, 16}});
      }
    }
    for (const State& candidate : candidates) {
      for (const double copies : std::span(copy_counts).first(shares_any ? copy_counts.size() : 1)) {
        states_.push_back({candidate.algorithm, candidate.radix, copies});
      }
    }
    variants_ = states_.size() / candidates.size();
    std::vector<std::vector<double>> misfits(cases_.size(), std::vector<double>(states_.size()));
    in_parallel(cases_.size() * candidates.size(), calibration.effort.threads, [&](std::size_t task) {
      const std::size_t first = task % candidates.size() * variants_;
      weigh(*cases_[task / candidates.size()], first,
            std::span(misfits[task / candidates.size()]).subspan(first, variants_));
    });
    for (std::size_t index = 0; index < cases_.size(); ++index) {
      std::vector<double>& sum =
          misfits_.try_emplace(cases_[index]->experiment.size, states_.size()).first->second;
      std::ranges::transform(sum, misfits[index], sum.begin(), std::plus());
    }
  }

  std::vector<Rule> rules() const {
    const std::vector<std::size_t> path = likeliest_path();
    double own = 0;
    double inferred = 0;
    std::vector<Rule> rules;
    for (std::size_t step = 0; const auto& [size, misfit] : misfits_) {
      own += misfit.front();
      inferred += misfit[path[step]];
      if (step == 0 || path[step] != path[step - 1]) {
        rules.push_back(rule_for(states_[path[step]]));
      }
      ++step;
      rules.back().size_below = step < path.size() ? std::optional(size + Bytes(1)) : std::nullopt;
    }
    const double wanted = calibration_.known.gives("mpi.library") ? convincing_share : 0;
    return own - inferred > wanted * own + algorithm_switch_cost ? rules : std::vector<Rule>();
  }

 private:
  Rule rule_for(const State& state) const {
    Rule rule{.algorithm = state.algorithm == nullptr ? "default" : std::string(state.algorithm->name)};
    rule.tuning.radix = state.radix;
    rule.copies = state.copies > 0 ? std::optional(state.copies) : std::nullopt;
    rule.shares_nodes = shares_nodes_ ? std::optional(true) : std::nullopt;
    return rule;
  }

  Prediction simulate(const Case& each, const State& state) const {
    Model model = calibration_.model;
    model.mpi.collectives.rules.at(static_cast<std::size_t>(operation_)) = {rule_for(state)};
    return each.simulate(model);
  }

  /// Time is nearly linear in the number of copies, so two runs are interpolated for all counts above zero.
  void weigh(const Case& each, std::size_t first, std::span<double> misfits) const {
    const Prediction bare = simulate(each, states_[first]);
    const bool stages = variants_ > 1 && bare.time(each.observations.back().statistic) < 2 * each.time_us();
    const Prediction few = stages ? simulate(each, states_[first + 1]) : bare;
    const Prediction most = stages ? simulate(each, states_[first + variants_ - 1]) : bare;
    for (std::size_t variant = 0; variant < variants_; ++variant) {
      const double along = (copy_counts.at(variant) - copy_counts[1]) / (copy_counts.back() - copy_counts[1]);
      Prediction between;
      std::ranges::transform(few.times, most.times, between.times.begin(),
                             [along](double low, double high) { return std::lerp(low, high, along); });
      for (const double residual : each.residuals(variant == 0 ? bare : between)) {
        misfits[variant] += loss(residual);
      }
    }
  }

  static double switch_cost(const State& from, const State& to) {
    if (from.algorithm != to.algorithm || from.radix != to.radix) {
      return algorithm_switch_cost;
    }
    return from.copies != to.copies ? copy_switch_cost : 0;
  }

  std::vector<std::size_t> likeliest_path() const {
    std::vector<double> costs(states_.size());
    std::vector<std::vector<std::size_t>> paths(states_.size());
    for (const auto& [size, misfit] : misfits_) {
      std::vector<double> next(states_.size(), std::numeric_limits<double>::infinity());
      std::vector<std::vector<std::size_t>> next_paths(states_.size());
      for (std::size_t to = 0; to < states_.size(); ++to) {
        for (std::size_t from = 0; from < states_.size(); ++from) {
          if (const double cost = costs[from] + switch_cost(states_[from], states_[to]); cost < next[to]) {
            next[to] = cost;
            next_paths[to] = paths[from];
          }
        }
        const State& state = states_[to];
        next[to] += misfit[to] + (state.algorithm != nullptr ? departure_cost : 0) + copy_cost * state.copies;
        next_paths[to].push_back(to);
      }
      costs = std::move(next);
      paths = std::move(next_paths);
    }
    return paths[std::ranges::min_element(costs) - costs.begin()];
  }

  const CalibrationState& calibration_;
  Collective operation_;
  Cases cases_;
  /// Every case has ranks that share a node, so the rules must not apply to jobs that have none.
  bool shares_nodes_;
  std::vector<State> states_;
  std::size_t variants_;  // of each algorithm, which are neighbours in `states_`
  std::map<Bytes, std::vector<double>> misfits_;
};

}  // namespace

bool infer_algorithms(CalibrationState& calibration) {
  using enum Collective;
  bool changed = false;
  // Collectives that others are built from come first.
  for (const Collective operation :
       {barrier, bcast, reduce, gather, gatherv, scatter, scatterv, reduce_scatter, reduce_scatter_block,
        allreduce, scan, allgather, allgatherv, alltoall}) {
    const auto index = static_cast<std::size_t>(operation);
    // Between two ranks the algorithms hardly differ, and say nothing of larger jobs.
    Cases cases = cases_where(calibration.cases, [operation](const Case& each) {
      const Experiment& e = each.experiment;
      return e.collective() == operation && e.algorithm.empty() && e.ranks > 2 * e.count("groups", 1) &&
             !e.flag("nonblocking");
    });
    const CollectiveSettings& users = calibration.prior.mpi.collectives;
    if (cases.empty() || !users.rules.at(index).empty() || !users.algorithms.at(index).empty()) {
      continue;
    }
    std::vector<Rule> rules = Inference(calibration, operation, std::move(cases)).rules();
    std::vector<Rule>& known = calibration.model.mpi.collectives.rules.at(index);
    changed = changed || !std::ranges::equal(rules, known, [](const Rule& a, const Rule& b) {
                return a.algorithm == b.algorithm && a.size_below == b.size_below && a.copies == b.copies &&
                       a.tuning.radix == b.tuning.radix;
              });
    known = std::move(rules);
  }
  return changed;
}

}  // namespace hopcast
