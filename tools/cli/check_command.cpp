#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "scenarios/format/binding.hpp"
#include "scenarios/sweeps/run.hpp"
#include "tools/cli/commands.hpp"

namespace hopcast {
namespace {

void flatten(const Json& value, const std::string& path, Table& table) {
  const bool has_sections = value.is_object() || (value.is_array() && !value.empty() && value[0].is_object());
  if (!has_sections) {
    table.push_back({{"key", {path}}, {"value", {plain_text(value)}}});
    return;
  }
  for (const auto& [key, inner] : value.items()) {
    const std::string member = join_path(path, key);
    flatten(inner, value.is_array() ? fmt::format("{}[{}]", path, key) : member, table);
  }
}

}  // namespace

CommandOutput check_command(const ScenarioSet& scenarios, bool verifies, Format format) {
  CommandOutput reply{.notes = check(scenarios)};
  for (const Result& result : verifies ? verify(scenarios) : std::vector<Result>()) {
    std::string place;
    for (const auto& [key, cell] : result.parameters) {
      place += fmt::format("{}{}={}", place.empty() ? " at " : ", ", key, cell.shown());
    }
    reply.notes.push_back(fmt::format("verified: {} is correct{}", *result.algorithm, place));
  }
  reply.text = scenarios.resolved();
  if (format != Format::json) {
    Table table;
    flatten(Json::parse(reply.text), "", table);
    reply.text = render(table, format, "");
  }
  return reply;
}

}  // namespace hopcast
