// Which algorithm ran at each size is a hidden state, and the likeliest sequence of states is found as in
// Viterbi (1967). Leaving the library's choice costs a little at each size, and each switch costs more.
//
// The first round simulates every algorithm at every third size, and interpolates between those. A later one
// simulates the likeliest, and assumes that the new costs have changed the others by the same factor. Each
// then simulates whichever the sequence takes, until all of those are exact.

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <set>

#include "sim/process/heartbeat.hpp"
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
constexpr std::size_t survey_stride = 3;

struct State {
  /// The algorithm; null for the library's own choice.
  const Algorithm* algorithm;
  std::optional<int> radix;
  double copies;
};

Prediction blend(const Prediction& low, const Prediction& high, double along) {
  Prediction between;
  std::ranges::transform(low.times, high.times, between.times.begin(),
                         [along](double from, double to) { return std::lerp(from, to, along); });
  return between;
}

class Inference {
 public:
  Inference(CalibrationState& calibration, Collective operation, Cases cases)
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

    calibration.trials.contains(cases_.front()) ? rescale() : survey(candidates.size());
    for (std::vector<Trial> wanted = choose_likeliest(); !wanted.empty(); wanted = choose_likeliest()) {
      run(wanted, false);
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
  /// A case, and the index of a candidate algorithm.
  using Trial = std::pair<const Case*, std::size_t>;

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

  CopyTrials simulate(const Case& each, std::size_t candidate) const {
    const std::size_t first = candidate * variants_;
    const Prediction bare = simulate(each, states_[first]);
    const bool stages = variants_ > 1 && bare.time(each.observations.back().statistic) < 2 * each.time_us();
    return {bare, stages ? simulate(each, states_[first + 1]) : bare,
            stages ? simulate(each, states_[first + variants_ - 1]) : bare};
  }

  void survey(std::size_t candidates) {
    std::map<Experiment, std::map<Bytes, const Case*>> series;
    for (const Case* each : cases_) {
      calibration_.trials[each].by_candidate.resize(candidates);
      series[each->experiment.series()][each->experiment.size] = each;
    }
    std::vector<Trial> wanted;
    std::vector<std::array<const Case*, 3>> skipped;  // each between its two neighbours
    for (const auto& [curve, by_size] : series) {
      Cases sorted;
      std::ranges::transform(by_size, std::back_inserter(sorted),
                             [](const auto& each) { return each.second; });
      for (std::size_t place = 0; place < sorted.size(); ++place) {
        const std::size_t below = place / survey_stride * survey_stride;
        const std::size_t above = std::min(below + survey_stride, sorted.size() - 1);
        if (place != below && place != above) {
          skipped.push_back({sorted[below], sorted[place], sorted[above]});
          continue;
        }
        for (std::size_t candidate = 0; candidate < candidates; ++candidate) {
          wanted.emplace_back(sorted[place], candidate);
        }
      }
    }
    run(wanted, false);
    for (const auto& [below, between, above] : skipped) {
      interpolate(*below, *between, *above);
    }
  }

  /// A time is about linear in the size.
  void interpolate(const Case& below, const Case& between, const Case& above) {
    const double along =
        (between.experiment.size - below.experiment.size) / (above.experiment.size - below.experiment.size);
    std::vector<CopyTrials>& guesses = calibration_.trials.at(&between).by_candidate;
    for (std::size_t candidate = 0; candidate < guesses.size(); ++candidate) {
      std::ranges::transform(
          calibration_.trials.at(&below).by_candidate[candidate],
          calibration_.trials.at(&above).by_candidate[candidate], guesses[candidate].begin(),
          [along](const Prediction& low, const Prediction& high) { return blend(low, high, along); });
    }
  }

  void rescale() {
    std::vector<Trial> likeliest;
    std::ranges::transform(cases_, std::back_inserter(likeliest), [this](const Case* each) {
      return Trial(each, calibration_.trials.at(each).likeliest);
    });
    run(likeliest, true);
  }

  /// If it `scales`, there is one trial for each case, and the case's other candidates change as that one
  /// has.
  void run(const std::vector<Trial>& wanted, bool scales) {
    ProgressMeter meter(wanted.size(), fmt::format("the algorithms of {}", name_of(operation_)));
    in_parallel(wanted.size(), calibration_.effort.threads, [&](std::size_t task) {
      const auto [each, candidate] = wanted[task];
      std::vector<CopyTrials>& known = calibration_.trials.at(each).by_candidate;
      const CopyTrials found = simulate(*each, candidate);
      const double before = known[candidate].front().time(Statistic::max);
      for (CopyTrials& other : std::span(known).first(scales && before > 0 ? known.size() : 0)) {
        for (Prediction& prediction : other) {
          std::ranges::for_each(prediction.times,
                                [&](double& time) { time *= found.front().time(Statistic::max) / before; });
        }
      }
      known[candidate] = found;
      meter.advance();
    });
    exact_.insert(wanted.begin(), wanted.end());
  }

  /// Time is nearly linear in the number of copies, so two runs are interpolated for all counts above zero.
  void add_up_misfits() {
    misfits_.clear();
    for (const Case* each : cases_) {
      std::vector<double>& misfits =
          misfits_.try_emplace(each->experiment.size, states_.size()).first->second;
      for (std::size_t state = 0; state < states_.size(); ++state) {
        const auto& [bare, few, most] = calibration_.trials.at(each).by_candidate[state / variants_];
        const double along = (states_[state].copies - copy_counts[1]) / (copy_counts.back() - copy_counts[1]);
        for (const double residual :
             each->residuals(state % variants_ == 0 ? bare : blend(few, most, along))) {
          misfits[state] += loss(residual);
        }
      }
    }
  }

  /// Records each case's likeliest candidate, and returns those that have not been simulated in this round.
  std::vector<Trial> choose_likeliest() {
    add_up_misfits();
    const std::vector<std::size_t> path = likeliest_path();
    std::vector<Trial> inexact;
    for (const Case* each : cases_) {
      const std::size_t candidate =
          path[std::distance(misfits_.begin(), misfits_.find(each->experiment.size))] / variants_;
      AlgorithmTrials& trials = calibration_.trials.at(each);
      trials.likeliest = candidate;
      calibration_.messages[each] = trials.by_candidate[candidate].front().messages;
      if (!exact_.contains({each, candidate})) {
        inexact.emplace_back(each, candidate);
      }
    }
    return inexact;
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

  CalibrationState& calibration_;
  Collective operation_;
  Cases cases_;
  /// Every case has ranks that share a node, so the rules must not apply to jobs that have none.
  bool shares_nodes_;
  std::vector<State> states_;
  std::size_t variants_;  // of each algorithm, which are neighbours in `states_`
  std::set<Trial> exact_;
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
