#include "scenarios/results/preset_caveat.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "scenarios/machine/presets.hpp"
#include "scenarios/results/machine_use.hpp"

namespace hopcast {

std::vector<std::pair<std::string, std::string>> doubts_of(
    const Scenario& scenario, const std::function<bool(std::string_view key)>& chosen) {
  std::vector<std::pair<std::string, std::string>> doubts;
  const auto preset = std::ranges::find(presets(), scenario.machine.preset, &Preset::name);
  if (preset == presets().end() || scenario.calibration) {
    return doubts;
  }
  std::vector keys{"machine.loggp", "machine.topology"};
  if (!scenario.mpi.nccl) {
    keys.insert(keys.end(), {"machine.node.shared_memory", "machine.node.reduce", "mpi.library"});
  }
  for (const char* key : keys) {
    if (std::string doubt = preset->doubt_about(key); !doubt.empty() && !chosen(key)) {
      doubts.emplace_back(key, std::move(doubt));
    }
  }
  return doubts;
}

std::optional<std::string> preset_caveat(const Scenario& scenario, const Outcome& outcome) {
  if (scenario.doubts.empty()) {
    return std::nullopt;
  }
  const MachineUse use = use_of(scenario, outcome);
  std::map<std::string, std::vector<std::string>> keys_by_doubt;
  for (const auto& [key, doubt] : scenario.doubts) {
    if (use.depends_on(key)) {
      keys_by_doubt[doubt].push_back(key);
    }
  }
  std::vector<std::string> parts;
  std::ranges::transform(keys_by_doubt, std::back_inserter(parts), [](const auto& each) {
    return fmt::format("{} ({})", fmt::join(each.second, ", "), each.first);
  });
  if (parts.empty()) {
    return std::nullopt;
  }
  return fmt::format(
      "this rests on values of {} that were not measured on such a machine: {}; calibrate replaces them",
      scenario.machine.preset, fmt::join(parts, "; "));
}

}  // namespace hopcast
