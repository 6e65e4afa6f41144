// Which algorithm ran at each size is a hidden state, and the likeliest sequence of states is found as in
// Viterbi (1967). Leaving the library's choice costs a little at each size, and each switch costs more. A
// library's code is slower or faster than ours, so a state also has a factor on the algorithm's time.
//
// The first round simulates every algorithm at every third size, and interpolates between those. A later one
// simulates the likeliest, and assumes that the new costs have changed the others by the same factor. Each
// then simulates whichever the sequence takes, until all of those are exact.

#include <fmt/format.h>

#include <cmath>
#include <ranges>
#include <set>

#include "sim/process/heartbeat.hpp"
#include "sim/process/parallel.hpp"
#include "validation/calibration/state.hpp"

namespace hopcast {
namespace {

constexpr std::array factors{1.0, 0.65, 0.8, 1.25, 1.6, 2.0, 2.5};
// In the units of `loss`, where a point that is off by 20% costs 2.4.
constexpr double departure_cost = 3;
constexpr double departure_from_guess = 1;  // a closed library's rules
// For each unit of a factor's logarithm. Ours is a lean implementation, which few can beat.
constexpr double slower_cost = 1.5;
constexpr double faster_cost = 4;
constexpr double algorithm_switch_cost = 5;
constexpr double factor_switch_cost = 1.5;
constexpr std::size_t survey_stride = 3;

struct State {
  /// The algorithm; null for the library's own choice.
  const Algorithm* algorithm;
  double factor;

  bool runs_like(const State& other) const { return algorithm == other.algorithm; }
  double cost(bool is_closed) const {
    const double departure = is_closed ? departure_from_guess : departure_cost;
    return (algorithm != nullptr ? departure : 0) +
           std::log(factor) * (factor > 1 ? slower_cost : -faster_cost);
  }
};

Prediction scaled(Prediction prediction, double factor) {
  std::ranges::for_each(prediction.times, [factor](double& time) { time *= factor; });
  return prediction;
}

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
    std::vector<State> candidates(1);
    for (const Algorithm& algorithm : algorithms(operation)) {
      if (algorithm.traits.is_nccls) {
        continue;
      }
      const bool is_multi_port = algorithm.takes.ports == TuningDefaults::all_rails;
      // Two nodes of one cluster cannot show sites, or what switches gain.
      const bool needs_more = algorithm.traits.spans_sites || algorithm.needs.consult != nullptr;
      // Nor can they show a limit on pending messages, which we assume of a closed library, as MPICH and its
      // derivatives have one.
      const bool floods = algorithm.traits.is_unthrottled && calibration.repertoire;
      if (!is_multi_port && !needs_more && !floods && !algorithm.traits.is_for_two_ranks) {
        candidates.push_back({&algorithm});
      }
    }
    for (const State& candidate : candidates) {
      for (const double factor : factors) {
        states_.push_back({candidate.algorithm, factor});
      }
    }

    const auto is_new = [&calibration](const Case& each) { return !calibration.trials.contains(&each); };
    rescale(cases_where(cases_, std::not_fn(is_new)));
    survey(cases_where(cases_, is_new), candidates.size());
    for (std::vector<Trial> wanted = choose_likeliest(); !wanted.empty(); wanted = choose_likeliest()) {
      run(wanted, false);
    }
  }

  /// The rules for the largest jobs come first.
  std::vector<Rule> rules() const {
    std::vector<Rule> rules;
    for (const auto& [from_ranks, by_size] : std::views::reverse(misfits_)) {
      const std::vector<std::size_t> path = likeliest_path(by_size);
      for (std::size_t step = 0; const auto& [size, misfit] : by_size) {
        if (step == 0 || !states_[path[step]].runs_like(states_[path[step - 1]])) {
          rules.push_back(rule_for(states_[path[step]]));
          rules.back().ranks_above = from_ranks > 0 ? std::optional<double>(from_ranks - 1) : std::nullopt;
        }
        ++step;
        rules.back().size_below = step < path.size() ? std::optional(size + Bytes(1)) : std::nullopt;
      }
    }
    const bool changes_nothing =
        std::ranges::all_of(rules, [](const Rule& rule) { return rule.algorithm == "default"; });
    return changes_nothing ? std::vector<Rule>() : rules;
  }

 private:
  /// A case, and the index of a candidate algorithm.
  using Trial = std::pair<const Case*, std::size_t>;
  /// For each size, the loss under each state.
  using Misfits = std::map<Bytes, std::vector<double>>;
  /// A state for each size.
  struct Sequence {
    double cost;
    std::vector<std::size_t> states;
  };

  Rule rule_for(const State& state) const {
    Rule rule{.algorithm = state.algorithm == nullptr ? "default" : std::string(state.algorithm->name)};
    rule.shares_nodes = shares_nodes_ ? std::optional(true) : std::nullopt;
    rule.tentative =
        calibration_.repertoire && state.algorithm != nullptr ? std::optional(true) : std::nullopt;
    return rule;
  }

  Prediction simulate(const Case& each, const State& state) const {
    Model model = calibration_.model;
    model.mpi.collectives.rules.at(static_cast<std::size_t>(operation_)) = {rule_for(state)};
    return each.simulate(model);
  }

  void survey(const Cases& cases, std::size_t candidates) {
    std::map<Experiment, std::map<Bytes, const Case*>> series;
    for (const Case* each : cases) {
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
    std::ranges::transform(
        calibration_.trials.at(&below).by_candidate, calibration_.trials.at(&above).by_candidate,
        calibration_.trials.at(&between).by_candidate.begin(),
        [along](const Prediction& low, const Prediction& high) { return blend(low, high, along); });
  }

  void rescale(const Cases& cases) {
    std::vector<Trial> likeliest;
    std::ranges::transform(cases, std::back_inserter(likeliest), [this](const Case* each) {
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
      std::vector<Prediction>& known = calibration_.trials.at(each).by_candidate;
      const Prediction found = simulate(*each, states_[candidate * factors.size()]);
      const double before = known[candidate].time(Statistic::max);
      for (Prediction& other : std::span(known).first(scales && before > 0 ? known.size() : 0)) {
        other = scaled(other, found.time(Statistic::max) / before);
      }
      known[candidate] = found;
      meter.advance();
    });
    exact_.insert(wanted.begin(), wanted.end());
  }

  void add_misfit(Misfits& scale, const Case& each, double weight) const {
    std::vector<double>& misfits = scale.try_emplace(each.experiment.size, states_.size()).first->second;
    for (std::size_t state = 0; state < states_.size(); ++state) {
      const Prediction& bare = calibration_.trials.at(&each).by_candidate[state / factors.size()];
      for (const double residual : each.residuals(scaled(bare, states_[state].factor))) {
        misfits[state] += weight * loss(residual);
      }
    }
  }

  /// A larger job probably runs what the smaller ones do, and its growth over theirs tells the algorithms
  /// apart.
  void add_up_misfits() {
    constexpr double weight_of_smaller = 0.5;
    misfits_.clear();
    for (const Case* each : cases_) {
      add_misfit(misfits_[each->from_ranks], *each, 1);
    }
    for (auto& [from_ranks, scale] : misfits_) {
      for (const Case* each : cases_) {
        if (each->from_ranks < from_ranks && each->spans_nodes()) {
          add_misfit(scale, *each, weight_of_smaller);
        }
      }
    }
  }

  /// Records each case's likeliest candidate, and returns those that have not been simulated in this round.
  std::vector<Trial> choose_likeliest() {
    add_up_misfits();
    std::map<int, std::vector<std::size_t>> paths;
    for (const auto& [from_ranks, scale] : misfits_) {
      paths[from_ranks] = likeliest_path(scale);
    }
    std::vector<Trial> inexact;
    for (const Case* each : cases_) {
      const Misfits& scale = misfits_.at(each->from_ranks);
      const std::size_t candidate =
          paths.at(each->from_ranks)[std::distance(scale.begin(), scale.find(each->experiment.size))] /
          factors.size();
      AlgorithmTrials& trials = calibration_.trials.at(each);
      trials.likeliest = candidate;
      calibration_.messages[each] = trials.by_candidate[candidate].messages;
      if (!exact_.contains({each, candidate})) {
        inexact.emplace_back(each, candidate);
      }
    }
    return inexact;
  }

  static double switch_cost(const State& from, const State& to) {
    if (!from.runs_like(to)) {
      return algorithm_switch_cost;
    }
    return from.factor != to.factor ? factor_switch_cost : 0;
  }

  std::vector<std::size_t> likeliest_path(const Misfits& misfits) const {
    std::vector<Sequence> best(1);
    for (const auto& [size, misfit] : misfits) {
      std::vector<Sequence> next;
      for (std::size_t to = 0; to < states_.size(); ++to) {
        const auto cost_from = [&](const Sequence& before) {
          return before.states.empty()
                     ? 0
                     : before.cost + switch_cost(states_[before.states.back()], states_[to]);
        };
        const Sequence& before = *std::ranges::min_element(best, {}, cost_from);
        next.push_back(
            {cost_from(before) + misfit[to] + states_[to].cost(calibration_.repertoire.has_value()),
             before.states});
        next.back().states.push_back(to);
      }
      best = std::move(next);
    }
    return std::ranges::min(best, {}, &Sequence::cost).states;
  }

  CalibrationState& calibration_;
  Collective operation_;
  Cases cases_;
  /// Every case has ranks that share a node, so the rules must not apply to jobs that have none.
  bool shares_nodes_;
  std::vector<State> states_;  // each candidate with each factor
  std::set<Trial> exact_;
  std::map<int, Misfits> misfits_;  // by Case::from_ranks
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
    Cases cases = cases_where(calibration.cases, [operation](const Case& each) {
      return each.shows_algorithm() && each.experiment.collective() == operation &&
             each.experiment.algorithm.empty();
    });
    const CollectiveSettings& users = calibration.prior.mpi.collectives;
    if (cases.empty() || !users.rules.at(index).empty() || !users.algorithms.at(index).empty()) {
      continue;
    }
    std::vector<Rule> rules = Inference(calibration, operation, std::move(cases)).rules();
    std::vector<Rule>& known = calibration.model.mpi.collectives.rules.at(index);
    changed = changed || !std::ranges::equal(rules, known, [](const Rule& a, const Rule& b) {
                return a.algorithm == b.algorithm && a.size_below == b.size_below;
              });
    known = std::move(rules);
  }
  return changed;
}

}  // namespace hopcast
