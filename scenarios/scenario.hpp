#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/workloads/workload.hpp"

namespace hopcast {

constexpr int scenario_version = 1;

/// The scenario's `machine`, some of whose counts a trace may decide.
struct MachineSettings {
  std::string preset;
  std::optional<int> nodes;
  std::optional<int> rails;
  Machine model;
};

/// One run: a machine, an MPI library and a workload.
struct Scenario {
  int version = scenario_version;
  std::int64_t seed = 1;
  MachineSettings machine;
  MpiSettings mpi;
  ChosenWorkload work;

  // Set by `resolve`.
  int ranks = 0;
  std::vector<std::string> notes;
};

/// The whole scenario format, bound to `scenario`.
Parameter declare_scenario(Scenario& scenario);
Parameter declare_machine(MachineSettings& machine);

/// Reads the files that the scenario names, settles the counts, and checks the parts against each other.
void resolve(Scenario& scenario, FileCache& files);

}  // namespace hopcast
