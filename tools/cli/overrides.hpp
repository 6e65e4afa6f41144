#pragma once

#include <string>
#include <utility>
#include <vector>

#include "scenarios/format/scenario_set.hpp"

namespace hopcast {

/// The two sides of a flag's KEY=VALUE.
std::pair<std::string, std::string> key_and_value(const char* flag, const std::string& argument);

struct SweepFlag {
  std::string argument;
  /// It is a --with, and varies together with the flag before it.
  bool is_tied = false;
};

/// Applies the arguments of --set and then of --sweep and --with. Refuses a sweep that would undo another
/// flag.
ScenarioSet overridden(ScenarioSet set, const std::vector<std::string>& settings,
                       const std::vector<SweepFlag>& sweeps);

}  // namespace hopcast
