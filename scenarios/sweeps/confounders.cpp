#include "scenarios/sweeps/confounders.hpp"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "scenarios/format/binding.hpp"
#include "scenarios/format/scenario.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

constexpr std::size_t most_machines_compared = 32;

/// The library, the routing and the currency of a point, by key; nothing if the point is refused, which its
/// row says.
std::map<std::string, std::string> software_at(const ScenarioSet& scenarios, std::size_t point) {
  try {
    Scenario scenario = scenarios.machine(point);
    const Json machine = write_parameter(declare_scenario(scenario))["machine"];
    return {{"mpi.library", scenario.library},
            {"machine.routing", plain_text(machine.value("routing", Json("static")))},
            {"prices.currency", scenario.prices ? quote(scenario.prices->currency) : "not given"}};
  } catch (const InputError&) {
    return {};
  }
}

}  // namespace

std::vector<std::string> confounder_notes(const ScenarioSet& scenarios) {
  constexpr std::array hardware{"design", "machine", "machine.preset"};
  std::vector<std::string> notes;
  for (const SweptKey& swept : scenarios.swept_keys()) {
    if (std::ranges::count(hardware, swept.key) == 0 || swept.labels.size() > most_machines_compared) {
      continue;
    }
    // By key and value: the machines that have it.
    std::map<std::string, std::map<std::string, std::vector<std::string>>> users;
    for (std::size_t index = 0; index < swept.labels.size(); ++index) {
      for (const auto& [key, value] : software_at(scenarios, index * swept.stride)) {
        users[key][value].push_back(swept.key == "machine" ? fmt::format("machine {}", index + 1)
                                                           : quote(swept.labels[index].shown()));
      }
    }
    for (const auto& [key, by_value] : users) {
      std::vector<std::string> parts;
      for (const auto& [value, names] : by_value) {
        parts.push_back(fmt::format("{} in {}", value, fmt::join(names, ", ")));
      }
      if (parts.size() > 1) {
        notes.push_back(fmt::format(
            "{} changes along with the hardware: it is {}. Give all the same to compare the hardware alone",
            key, fmt::join(parts, "; ")));
      }
    }
  }
  return notes;
}

}  // namespace hopcast
