#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "scenarios/run.hpp"
#include "tools/cli/commands.hpp"

namespace hopcast {
namespace {

Json json_row(const Result& result) {
  Json row = {{"parameters", as_json(result.parameters)}};
  row.update(as_json(result.columns()));
  if (!result.notes.empty()) {
    row["notes"] = result.notes;
  }
  return row;
}

NamedCells flat_row(const Result& result) {
  NamedCells row = result.parameters;
  for (auto& column : result.columns()) {
    row.push_back(std::move(column));
  }
  return row;
}

void flatten(const Json& value, const std::string& path, Table& table) {
  const bool has_sections = value.is_object() || (value.is_array() && !value.empty() && value[0].is_object());
  if (!has_sections) {
    table.push_back({{"key", {path}}, {"value", {plain_text(value)}}});
    return;
  }
  for (const auto& [key, inner] : value.items()) {
    const std::string member = path.empty() ? key : fmt::format("{}.{}", path, key);
    flatten(inner, value.is_array() ? fmt::format("{}[{}]", path, key) : member, table);
  }
}

}  // namespace

Reply run_command(const ScenarioSet& scenarios, int threads, Format format) {
  Reply reply;
  Table table;
  Json rows = Json::array();
  for (const Result& result : run(scenarios, threads)) {
    reply.notes.insert(reply.notes.end(), result.notes.begin(), result.notes.end());
    format == Format::json ? rows.push_back(json_row(result)) : table.push_back(flat_row(result));
  }
  reply.text = format == Format::json ? dump_json({{"version", 1}, {"results", rows}}, 2) + "\n"
                                      : render(table, format, "");
  return reply;
}

Reply check_command(const ScenarioSet& scenarios, Format format) {
  Reply reply{.notes = check(scenarios)};
  reply.text = scenarios.resolved();
  if (format != Format::json) {
    Table table;
    flatten(Json::parse(reply.text), "", table);
    reply.text = render(table, format, "");
  }
  return reply;
}

}  // namespace hopcast
