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
  CommandOutput output{.notes = check(scenarios)};
  if (verifies) {
    std::ranges::transform(verify(scenarios), std::back_inserter(output.notes), proof_line);
  }
  output.text = scenarios.resolved();
  if (format != Format::json) {
    Table table;
    flatten(Json::parse(output.text), "", table);
    output.text = render(table, format, "");
  }
  return output;
}

CommandOutput topology_command(const ScenarioSet& scenarios, Format format) {
  if (format != Format::dot) {
    return present(describe_fabrics(scenarios), format);
  }
  const FabricDrawing drawing = draw_fabric(scenarios);
  return {drawing.text, drawing.notes};
}

}  // namespace hopcast
