#pragma once

#include "scenarios/format/scenario_set.hpp"

namespace hopcast {

/// A note for each comparison of hardware in which the library or the routing changes too.
std::vector<std::string> confounder_notes(const ScenarioSet& scenarios);

}  // namespace hopcast
