#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/machine/placement.hpp"
#include "scenarios/results/calibration_record.hpp"
#include "scenarios/results/price.hpp"
#include "scenarios/uncertainty/uncertainty_settings.hpp"
#include "scenarios/workloads/workload.hpp"

namespace hopcast {

constexpr int scenario_version = 1;

struct BackgroundJob {
  ChosenWorkload work;
  JobAllocation tenancy;
  Time lead = microseconds(100);
  Time pause;

  /// Set by `resolve`.
  int ranks = 0;
};

/// One run: a machine, an MPI library and a workload.
struct Scenario {
  int version = scenario_version;
  int repetitions = 1;
  MachineSettings machine;
  MpiSettings mpi;
  std::string library = "mpich";
  ChosenWorkload work;
  std::vector<BackgroundJob> background;
  std::optional<CalibrationRecord> calibration;

  // Set by `resolve`.
  int ranks = 0;
  /// The number of rails that a trace sends on.
  int named_rails = 1;
  std::vector<std::string> notes;
  /// The preset's main values that the user has kept and nobody has measured, each with Preset::doubt_about.
  std::vector<std::pair<std::string, std::string>> doubts;

  UncertaintySettings uncertainty;
  /// The user has given machine.link.buffer.
  bool has_chosen_buffer = false;
  std::string title;
  std::optional<PartPrices> prices;
};

/// The whole scenario format, bound to `scenario`.
Parameter declare_scenario(Scenario& scenario);

/// Reads the files that the scenario names, settles the counts, and builds the fabric.
WorkloadRequirements resolve_machine(Scenario& scenario, FileCache& files);
/// Calls `resolve_machine`, places the ranks, and checks the parts against each other.
/// The job takes only the first `ranks`, if that is given.
void resolve(Scenario& scenario, FileCache& files, std::optional<int> ranks = {});

}  // namespace hopcast
