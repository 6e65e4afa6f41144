#pragma once

#include <filesystem>
#include <string_view>

#include "scenarios/traces/schedule.hpp"

namespace hopcast {

/// Reads GOAL (Hoefler, Siebert and Lumsdaine, 2009) as LogGOPSim's txt2bin writes its grammar.
/// Throws InputError with `name` and the line.
Schedule read_goal(std::string_view text, std::string_view name);
Schedule read_goal_file(const std::filesystem::path& path);

}  // namespace hopcast
