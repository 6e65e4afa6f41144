#pragma once

#include <functional>

#include "scenarios/tuning/tuner.hpp"

namespace hopcast {

/// One way to run one call. That with the id 0 is the library's own.
struct TuningAttempt {
  const ScenarioSet* set;
  std::size_t point;
  OpenMpiRule rule;
  /// Makes the scenario follow the rule.
  std::function<void(Scenario&)> obey = [](Scenario& /*scenario*/) {};
  /// Nothing if it could not run.
  std::optional<Tuned::Timing> timing;
  std::vector<std::string> notes;
};

/// A smaller gain is not worth a rule.
inline constexpr double least_tuning_gain = 1.01;

/// The size that a point of a tuning grid has.
Bytes size_at(const ScenarioSet& set, std::size_t point);

/// Simulates each, and moves their notes to `notes`. Throws InputError if the library's own choice cannot
/// run.
void carry_out(std::vector<TuningAttempt>& attempts, int threads, const OnProgress& on_progress,
               std::vector<std::string>& notes);

/// The calls of `attempts`, which share a choice, under that with the greatest geometric mean gain. A choice
/// has to run at each of their sizes, to lose at none, and to gain also at the low end of its intervals. Each
/// call's attempts stand together, with the library's choice first.
std::vector<Tuned> choose_best(std::span<const TuningAttempt> attempts);

}  // namespace hopcast
