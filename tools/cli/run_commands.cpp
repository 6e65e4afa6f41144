#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "scenarios/run.hpp"
#include "sim/error.hpp"
#include "tools/cli/commands.hpp"

namespace hopcast {
namespace {

Json json_row(const Result& result) {
  Json row = {{"parameters", as_json(result.parameters)}};
  row.update(as_json(result.columns()));
  if (!result.notes.empty()) {
    row["notes"] = result.notes;
  }
  for (const auto& [name, table] : {std::pair("links", &result.links), {"ranks", &result.ranks}}) {
    for (const NamedCells& cells : *table) {
      row[name].push_back(as_json(cells));
    }
  }
  return row;
}

void add_rows(const Result& result, const Table& rows, Table& table) {
  for (const NamedCells& cells : rows) {
    NamedCells& row = table.emplace_back(result.parameters);
    row.insert(row.end(), cells.begin(), cells.end());
  }
}

void drop_if_all_zero(Table& table, std::string_view column) {
  const auto is_zero = [column](const auto& cell) {
    return cell.first == column && cell.second.exact() == "0";
  };
  if (std::ranges::all_of(table, [&](const NamedCells& row) { return std::ranges::any_of(row, is_zero); })) {
    std::ranges::for_each(table, [&](NamedCells& row) { std::erase_if(row, is_zero); });
  }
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

Reply run_command(const ScenarioSet& scenarios, int threads, Detail detail, const TimelineOptions& timeline,
                  Format format) {
  if (detail.links && detail.ranks && format == Format::csv) {
    throw InputError("a CSV file holds one table, so it takes one --by");
  }
  Reply reply;
  Table links;
  Table ranks;
  bool has_rails = false;
  Table table;
  Json rows = Json::array();
  detail.timeline = timeline.scope(scenarios);
  for (const Result& result : run(scenarios, threads, detail)) {
    timeline.write(scenarios, result.timeline, reply.notes);
    reply.notes.insert(reply.notes.end(), result.notes.begin(), result.notes.end());
    if (format == Format::json) {
      rows.push_back(json_row(result));
    } else {
      add_rows(result, {result.columns()}, table);
      has_rails = has_rails || !result.is_striping_moot;
      add_rows(result, result.links, links);
      add_rows(result, result.ranks, ranks);
    }
  }
  for (NamedCells& row : table) {
    std::erase_if(row, [&](const auto& cell) { return cell.first == "striping" && !has_rails; });
  }
  if (format == Format::json) {
    reply.text = dump_json({{"version", 1}, {"results", rows}}, 2) + "\n";
  } else if (format == Format::csv) {
    const Table& detailed = detail.links ? links : ranks;
    reply.text = as_csv(detail.links || detail.ranks ? detailed : table);
  } else {
    drop_if_all_zero(table, "control_messages");
    drop_if_all_zero(table, "wasted_rtrs");
    reply.text = as_text(table) + (links.empty() ? "" : "\n" + as_text(links)) +
                 (ranks.empty() ? "" : "\n" + as_text(ranks));
  }
  return reply;
}

Reply check_command(const ScenarioSet& scenarios, bool verifies, Format format) {
  Reply reply{.notes = check(scenarios)};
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
