#pragma once

#include "scenarios/sweeps/run.hpp"
#include "scenarios/tuning/open_mpi.hpp"

namespace hopcast {

/// What the rules make of one call: the fastest of the algorithms that are safe to ask for.
struct Tuned {
  struct Timing {
    std::string algorithm;
    std::string tuning;
    double time_us = 0;
    std::optional<Uncertainty> uncertainty;

    /// How many times as fast as the other this is.
    Speedup over(const Timing& other) const;
  };

  OpenMpiRule rule;
  Timing by_default;
  Timing best;
  /// The fastest other algorithm, if the intervals cannot tell it from the best.
  std::optional<Timing> rival;
};

struct TuningResult {
  /// By operation, ranks and size.
  std::vector<Tuned> calls;
  std::vector<std::string> notes;
  /// Under NCCL, the file for its example tuner, which `rules_file` then returns.
  std::optional<std::string> nccl_file;

  std::string rules_file() const;
};

/// What the rules may assume of the programs that run under them; see `needs_plain_datatypes`.
enum class Datatypes : std::uint8_t { any, plain };

/// Simulates each algorithm that a rule can safely name, for each call of `tuning_grid`. Throws InputError.
TuningResult tune(const ScenarioSet& scenarios, int threads = 1, const OnProgress& on_progress = {},
                  Datatypes datatypes = Datatypes::any);

}  // namespace hopcast
