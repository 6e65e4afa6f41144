#pragma once

#include <vector>

#include "scenarios/format/scenario_set.hpp"

namespace hopcast {

/// The calls to tune for: a sweep for each operation, over rank counts and sizes, under Open MPI's own choice
/// of algorithm. What the scenario sweeps of these is kept. `notes` hears of what is set aside. Throws
/// InputError.
std::vector<ScenarioSet> tuning_grid(const ScenarioSet& scenarios, std::vector<std::string>& notes);

}  // namespace hopcast
