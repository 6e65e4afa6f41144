#pragma once

#include "scenarios/sweeps/run.hpp"
#include "scenarios/tuning/open_mpi.hpp"

namespace hopcast {

/// The fastest of Open MPI's algorithms for one call.
struct Tuned {
  struct Timing {
    std::string algorithm;
    std::string tuning;
    double time_us = 0;
  };

  OpenMpiRule rule;
  Timing by_default;
  Timing best;
};

struct TuningResult {
  /// By operation, ranks and size.
  std::vector<Tuned> calls;
  std::vector<std::string> notes;

  std::string rules_file() const;
};

/// Simulates each algorithm that a rule can name, for each call of `tuning_grid`. Throws InputError.
TuningResult tune(const ScenarioSet& scenarios, int threads = 1, const OnProgress& on_progress = {});

}  // namespace hopcast
