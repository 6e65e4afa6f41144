#include "scenarios/tuning/attempts.hpp"

#include <fmt/format.h>

#include <cmath>
#include <mutex>

#include "scenarios/results/calibration_record.hpp"
#include "sim/process/parallel.hpp"
#include "sim/units/error.hpp"

namespace hopcast {
namespace {

void time_attempt(TuningAttempt& attempt) {
  const OpenMpiRule& rule = attempt.rule;
  try {
    Result result = run_point(*attempt.set, attempt.point, {}, attempt.obey);
    if (!result.fallback) {
      attempt.timing = {result.algorithm.value_or(""), result.tuning.value_or(""), result.time_us,
                        result.uncertainty};
    }
    if (rule.choice.id == 0) {
      std::ranges::move(result.notes, std::back_inserter(attempt.notes));
    }
  } catch (const InputError& error) {
    const std::string place = fmt::format("{} at {} ranks", name_of(rule.operation), rule.ranks);
    if (rule.choice.id == 0) {
      throw InputError(fmt::format("{}: {}", place, error.what()));
    }
    attempt.notes = {fmt::format("{} was not tried for {}: {}", rule.choice.algorithm, place, error.what())};
  }
}

double mean_gain(const std::vector<Tuned>& calls, double Speedup::* figure) {
  double gain = 1;
  for (const Tuned& call : calls) {
    gain *= std::pow(call.best.over(call.by_default).*figure, 1 / static_cast<double>(calls.size()));
  }
  return gain;
}

std::optional<Tuned::Timing> rival_of(const Tuned& call, std::span<const TuningAttempt> attempts) {
  const Tuned::Timing* next = nullptr;
  for (const TuningAttempt& attempt : attempts) {
    const std::optional<Tuned::Timing>& own = attempt.timing;
    if (attempt.rule.size == call.rule.size && own && own->algorithm != call.best.algorithm &&
        (next == nullptr || own->time_us < next->time_us)) {
      next = &*own;
    }
  }
  const bool is_close = next != nullptr && next->uncertainty && !call.best.over(*next).is_distinguishable();
  return is_close ? std::optional(*next) : std::nullopt;
}

}  // namespace

Bytes size_at(const ScenarioSet& set, std::size_t point) {
  const NamedCells keys = set.parameters(point);
  return parse_size(std::ranges::find(keys, "workload.size", &NamedCells::value_type::first)->second.exact());
}

void carry_out(std::vector<TuningAttempt>& attempts, int threads, const OnProgress& on_progress,
               std::vector<std::string>& notes) {
  std::mutex mutex;
  ProgressCount headway{.total = attempts.size()};
  in_parallel(attempts.size(), threads, [&](std::size_t index) {
    time_attempt(attempts[index]);
    const std::scoped_lock lock(mutex);
    ++headway.done;
    if (on_progress) {
      on_progress(headway);
    }
  });
  for (TuningAttempt& attempt : attempts) {
    std::ranges::move(attempt.notes, std::back_inserter(notes));
  }
  fold_calibration_caveats(notes);
}

std::vector<Tuned> choose_best(std::span<const TuningAttempt> attempts) {
  const auto calls_under = [attempts](const OpenMpiChoice& choice) {
    std::vector<Tuned> calls;
    for (Tuned::Timing by_default; const TuningAttempt& attempt : attempts) {
      if (attempt.rule.choice.id == 0) {
        by_default = attempt.timing.value();
      }
      if (attempt.rule.choice == choice && attempt.timing &&
          attempt.timing->time_us <= by_default.time_us * least_tuning_gain) {
        calls.push_back({attempt.rule, by_default, *attempt.timing});
      }
    }
    return calls;
  };
  std::vector<Tuned> best = calls_under({});
  double best_gain = least_tuning_gain;
  for (const TuningAttempt& attempt : attempts) {
    std::vector<Tuned> calls = calls_under(attempt.rule.choice);
    if (calls.size() != best.size()) {
      continue;
    }
    if (const double gain = mean_gain(calls, &Speedup::value);
        gain > best_gain && mean_gain(calls, &Speedup::low) > 1) {
      best = std::move(calls);
      best_gain = gain;
    }
  }
  std::ranges::for_each(best, [attempts](Tuned& call) { call.rival = rival_of(call, attempts); });
  return best;
}

}  // namespace hopcast
