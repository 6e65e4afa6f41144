#pragma once

#include <string>
#include <utility>
#include <vector>

#include "scenarios/scenario_set.hpp"

namespace hopcast {

/// The two sides of a flag's KEY=VALUE.
std::pair<std::string, std::string> key_and_value(const char* flag, const std::string& argument);

/// Applies the arguments of --set and then of --sweep. Refuses a sweep that would undo another flag.
ScenarioSet overridden(ScenarioSet set, const std::vector<std::string>& settings,
                       const std::vector<std::string>& sweeps);

}  // namespace hopcast
