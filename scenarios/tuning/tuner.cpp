#include "scenarios/tuning/tuner.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <map>
#include <set>

#include "scenarios/format/json.hpp"
#include "scenarios/format/scenario.hpp"
#include "scenarios/tuning/attempts.hpp"
#include "scenarios/tuning/grid.hpp"
#include "scenarios/tuning/nccl_tuner.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

constexpr const char* any_operator =
    "no rule names a ring or a tree for a reduction, since Open MPI would obey it for a user's operator that "
    "does not commute; for a program without one, tune with `settings` workload.operator=sum";

/// The attempts of each call stand together, with the library's choice first.
std::vector<TuningAttempt> plan_attempts(const std::vector<ScenarioSet>& sets) {
  std::map<std::tuple<std::string, int, Bytes>, std::vector<TuningAttempt>> calls;
  for (const ScenarioSet& set : sets) {
    const Json workload = Json::parse(set.given("workload"));
    const std::string name = workload["operation"];
    const Collective operation = collective_named(name).value();
    const Json stated = workload.value("operator", Json());
    const bool commutative = !same_name(plain_text(stated), "non-commutative");
    for (std::size_t point = 0; point < set.size(); ++point) {
      const int ranks = in_context("at " + set.describe(point), [&] { return set.scenario(point).ranks; });
      const Bytes size = size_at(set, point);
      if (ranks < 2) {
        throw InputError("there is nothing to tune for one rank");
      }
      std::vector<TuningAttempt>& attempts = calls[{name, ranks, size}];
      if (!attempts.empty()) {
        throw InputError(
            fmt::format("the sweep has {} ranks and {} twice, and a rule cannot tell the two apart", ranks,
                        readable_size(size)));
      }
      attempts.push_back({&set, point, {operation, ranks, size}});
      for (const OpenMpiChoice& choice : open_mpi_choices(operation, ranks, size, commutative)) {
        if (const OpenMpiRule rule{operation, ranks, size, choice};
            !stated.is_null() || !needs_commutative(rule)) {
          attempts.push_back({&set, point, rule, [rule](Scenario& scenario) {
                                scenario.mpi.collectives.rules.at(
                                    static_cast<std::size_t>(rule.operation)) = {
                                    Rule{std::string(rule.choice.algorithm), rule.choice.tuning}};
                              }});
        } else {
          attempts.front().notes = {any_operator};
        }
      }
    }
  }
  std::vector<TuningAttempt> all;
  for (auto& [call, attempts] : calls) {
    std::ranges::move(attempts, std::back_inserter(all));
  }
  return all;
}

/// Removes the attempts whose rules need plain datatypes, and says which those were.
void leave_out_unsafe(std::vector<TuningAttempt>& attempts, std::vector<std::string>& notes) {
  std::set<std::string_view> operations;
  for (const TuningAttempt& attempt : attempts) {
    if (needs_plain_datatypes(attempt.rule)) {
      operations.insert(name_of(attempt.rule.operation));
    }
  }
  std::erase_if(attempts, [](const TuningAttempt& attempt) { return needs_plain_datatypes(attempt.rule); });
  if (operations.erase(name_of(Collective::bcast)) > 0) {
    notes.emplace_back(
        "no rule segments or splits a bcast, since ranks with different datatypes would cut it differently; "
        "for a program whose ranks always pass the same one, tune with `plain_datatypes`");
  }
  if (operations.erase(name_of(Collective::allreduce)) > 0) {
    notes.emplace_back(
        "no rule names a ring for an allreduce, since Open MPI's overruns its buffer if a datatype's data "
        "does not start at offset 0; for a program without such datatypes, tune with `plain_datatypes`");
  }
  if (!operations.empty()) {
    notes.push_back(fmt::format(
        "there are no rules for {}: under any rule, Open MPI reads a send datatype that MPI ignores, and "
        "crashes if that is 0 or NULL; if a program never passes those, and its ranks always pass the same "
        "datatype, tune with `plain_datatypes`",
        fmt::join(operations, ", ")));
  }
}

/// Whether the file has to make the same choice for two calls.
bool share_choice(const OpenMpiRule& one, const OpenMpiRule& other) {
  return one.operation == other.operation && one.ranks == other.ranks &&
         (one.size == other.size || needs_one_choice(one.operation));
}

void note_limits(TuningResult& result, Datatypes datatypes) {
  std::set<std::string_view> operations;
  for (const Tuned& call : result.calls) {
    if (datatypes == Datatypes::plain && needs_one_choice(call.rule.operation)) {
      operations.insert(name_of(call.rule.operation));
    }
  }
  if (!operations.empty()) {
    result.notes.push_back(
        fmt::format("one rule holds for all sizes of {}: Open MPI takes the size from a send count that MPI "
                    "ignores at some ranks, which would then disagree",
                    fmt::join(operations, ", ")));
  }
  if (const auto kept = std::ranges::count_if(result.calls,
                                              [](const Tuned& call) {
                                                return call.rule.choice.id == 0 && call.rival &&
                                                       call.rival->over(call.best).value > least_tuning_gain;
                                              });
      kept > 0) {
    result.notes.push_back(
        fmt::format("the default stays at {}, where a faster algorithm is not distinguishable from it; to "
                    "take every gain, tune with `settings` uncertainty.method=none",
                    counted(kept, "call")));
  }
  if (!result.nccl_file && std::ranges::any_of(result.calls, needs_commutative, &Tuned::rule)) {
    result.notes.emplace_back(
        "Open MPI obeys these rules even for a user's operator that does not commute, with wrong results; if "
        "a program has one, leave workload.operator unset");
  }
}

}  // namespace

Speedup Tuned::Timing::over(const Timing& other) const {
  return time_us > 0 && other.time_us > 0
             ? speedup_of(other.time_us, other.uncertainty.value_or(Uncertainty()), time_us,
                          uncertainty.value_or(Uncertainty()))
             : Speedup();
}

std::string TuningResult::rules_file() const {
  if (nccl_file) {
    return *nccl_file;
  }
  std::vector<OpenMpiRule> rules;
  std::ranges::transform(calls, std::back_inserter(rules), &Tuned::rule);
  return open_mpi_rules_file(std::move(rules));
}

TuningResult tune(const ScenarioSet& scenarios, int threads, const OnProgress& on_progress,
                  Datatypes datatypes) {
  TuningResult result;
  const std::vector<ScenarioSet> sets = tuning_grid(scenarios, result.notes);
  if (sets.front().machine(0).library == "nccl") {
    if (datatypes == Datatypes::plain) {
      result.notes.emplace_back("`plain_datatypes` has no effect on NCCL");
    }
    tune_nccl(sets, threads, on_progress, result);
    note_limits(result, Datatypes::any);
    return result;
  }
  std::vector<TuningAttempt> attempts = plan_attempts(sets);
  if (datatypes != Datatypes::plain) {
    leave_out_unsafe(attempts, result.notes);
  }
  carry_out(attempts, threads, on_progress, result.notes);
  for (auto first = attempts.begin(); first != attempts.end();) {
    const auto last = std::find_if_not(first, attempts.end(), [first](const TuningAttempt& other) {
      return share_choice(first->rule, other.rule);
    });
    std::ranges::move(choose_best({first, last}), std::back_inserter(result.calls));
    first = last;
  }
  note_limits(result, datatypes);
  return result;
}

}  // namespace hopcast
