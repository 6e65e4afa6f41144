#pragma once

#include <functional>
#include <string_view>

#include "scenarios/format/scenario.hpp"

namespace hopcast {

/// Adds a note for each key that the user has `chosen`, and that can change no workload's time on this
/// machine. The scenario must be resolved.
void note_idle_keys(Scenario& scenario, const std::function<bool(std::string_view key)>& chosen);

}  // namespace hopcast
