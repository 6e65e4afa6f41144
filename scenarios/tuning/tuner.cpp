#include "scenarios/tuning/tuner.hpp"

#include <nlohmann/json.hpp>

#include <map>
#include <mutex>

#include "scenarios/format/json.hpp"
#include "scenarios/format/scenario.hpp"
#include "scenarios/tuning/grid.hpp"
#include "sim/process/parallel.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

/// A smaller gain is not worth a rule.
constexpr double least_gain = 1.01;

struct Attempt {
  const ScenarioSet* set;
  std::size_t point;
  OpenMpiRule rule;
  /// Nothing if it could not run.
  std::optional<Tuned::Timing> timing;
  std::vector<std::string> notes;
};

/// The attempts of each call stand together, with the library's choice first.
std::vector<Attempt> plan_attempts(const std::vector<ScenarioSet>& sets) {
  std::map<std::tuple<std::string, int, Bytes>, std::vector<Attempt>> calls;
  for (const ScenarioSet& set : sets) {
    const Json workload = Json::parse(set.given("workload"));
    const std::string name = workload["operation"];
    const Collective operation = collective_named(name).value();
    const bool commutative = !same_name(plain_text(workload.value("operator", Json())), "non-commutative");
    for (std::size_t point = 0; point < set.size(); ++point) {
      const int ranks = in_context("at " + set.describe(point), [&] { return set.scenario(point).ranks; });
      const NamedCells keys = set.parameters(point);
      const Bytes size = parse_size(
          std::ranges::find(keys, "workload.size", &NamedCells::value_type::first)->second.exact());
      if (ranks < 2) {
        throw InputError("there is nothing to tune for one rank");
      }
      std::vector<Attempt>& attempts = calls[{name, ranks, size}];
      if (!attempts.empty()) {
        throw InputError(
            fmt::format("the sweep has {} ranks and {} twice, and a rule cannot tell the two apart", ranks,
                        readable_size(size)));
      }
      attempts.push_back({&set, point, {operation, ranks, size}});
      for (const OpenMpiChoice& choice : open_mpi_choices(operation, ranks, size, commutative)) {
        attempts.push_back({&set, point, {operation, ranks, size, choice}});
      }
    }
  }
  std::vector<Attempt> all;
  for (auto& [call, attempts] : calls) {
    std::ranges::move(attempts, std::back_inserter(all));
  }
  return all;
}

void carry_out(Attempt& attempt) {
  const OpenMpiRule& rule = attempt.rule;
  const auto obey = [&rule](Scenario& scenario) {
    if (rule.choice.id != 0) {
      scenario.mpi.collectives.rules.at(static_cast<std::size_t>(rule.operation)) = {
          Rule{std::string(rule.choice.algorithm), rule.choice.tuning}};
    }
  };
  try {
    Result result = run_point(*attempt.set, attempt.point, {}, obey);
    if (!result.fallback) {
      attempt.timing = {result.algorithm.value_or(""), result.tuning.value_or(""), result.time_us};
    }
    attempt.notes = rule.choice.id == 0 ? std::move(result.notes) : std::vector<std::string>();
  } catch (const InputError& error) {
    const std::string place = fmt::format("{} at {} ranks", name_of(rule.operation), rule.ranks);
    if (rule.choice.id == 0) {
      throw InputError(fmt::format("{}: {}", place, error.what()));
    }
    attempt.notes = {fmt::format("{} was not tried for {}: {}", rule.choice.algorithm, place, error.what())};
  }
}

}  // namespace

std::string TuningResult::rules_file() const {
  std::vector<OpenMpiRule> rules;
  std::ranges::transform(calls, std::back_inserter(rules), &Tuned::rule);
  return open_mpi_rules_file(std::move(rules));
}

TuningResult tune(const ScenarioSet& scenarios, int threads, const OnProgress& on_progress) {
  TuningResult result;
  const std::vector<ScenarioSet> sets = tuning_grid(scenarios, result.notes);
  std::vector<Attempt> attempts = plan_attempts(sets);
  std::mutex mutex;
  ProgressCount headway{.total = attempts.size()};
  in_parallel(attempts.size(), threads, [&](std::size_t index) {
    carry_out(attempts[index]);
    const std::scoped_lock lock(mutex);
    ++headway.done;
    if (on_progress) {
      on_progress(headway);
    }
  });
  for (Attempt& attempt : attempts) {
    std::ranges::move(attempt.notes, std::back_inserter(result.notes));
    if (attempt.rule.choice.id == 0) {
      result.calls.push_back({attempt.rule, *attempt.timing, *attempt.timing});
    } else if (Tuned& call = result.calls.back();
               attempt.timing && attempt.timing->time_us < call.best.time_us &&
               attempt.timing->time_us * least_gain < call.by_default.time_us) {
      call.rule = attempt.rule;
      call.best = *attempt.timing;
    }
  }
  if (std::ranges::any_of(result.calls, needs_commutative, &Tuned::rule)) {
    result.notes.emplace_back(
        "Open MPI obeys these rules even for a user's operator that does not commute, with wrong results; if "
        "a "
        "program has one, tune with `settings` workload.operator=non-commutative");
  }
  return result;
}

}  // namespace hopcast
