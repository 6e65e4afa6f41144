#pragma once

#include "models/tests/support.hpp"
#include "scenarios/sweeps/run.hpp"

namespace hopcast {

/// Keys and values, as for --set.
using Settings = std::vector<std::pair<std::string, std::string>>;

constexpr Bytes word(8);
constexpr Bytes kilobyte(1024);
constexpr Time wan_latency = microseconds(10'000);

/// The costs of loggp_machine.
constexpr const char* loggp_json = R"({"L": "900ns", "o": "200ns", "g": "150ns", "G": "100Gb/s"})";

inline ScenarioSet scenario_of(const std::string& workload, const Settings& settings = {}) {
  ScenarioSet set = ScenarioSet::parse(
      fmt::format(R"({{"machine": {{"loggp": {}}}, "workload": {}}})", loggp_json, workload));
  for (const auto& [key, value] : settings) {
    set.set(key, value);
  }
  return set;
}

inline Result result_of(const std::string& workload, const Settings& settings = {}) {
  return run(scenario_of(workload, settings)).at(0);
}

/// `more` overrides.
inline Settings operator+(Settings settings, const Settings& more) {
  settings.insert(settings.end(), more.begin(), more.end());
  return settings;
}

inline std::string collective_json(std::string_view operation, std::string_view algorithm,
                                   std::string_view size = "8B") {
  return fmt::format(R"({{"type": "collective", "operation": "{}", "algorithm": "{}", "size": "{}"}})",
                     operation, algorithm, size);
}

inline Result replay_file(const std::string& path, const Settings& settings = {}) {
  return result_of(R"({"type": "trace"})", settings + Settings{{"workload.file", path}});
}

inline std::vector<std::string> column(const std::vector<NamedCells>& rows, const std::string& name) {
  std::vector<std::string> values;
  values.reserve(rows.size());
  for (const NamedCells& row : rows) {
    values.push_back(std::ranges::find(row, name, &NamedCells::value_type::first)->second.exact());
  }
  return values;
}

inline Time time_of(const Result& result) { return Time::rounded(result.time_us * 1e6); }
inline Time time_of(const std::string& workload, const Settings& settings = {}) {
  return time_of(result_of(workload, settings));
}

}  // namespace hopcast
