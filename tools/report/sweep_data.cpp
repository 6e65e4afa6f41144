#include "tools/report/sweep_data.hpp"

#include <nlohmann/json.hpp>

#include "scenarios/format/parameter.hpp"
#include "tools/report/rows.hpp"

namespace hopcast {
namespace {

constexpr std::size_t most_points = 100'000;
constexpr std::size_t most_points_with_links = 2000;
constexpr std::size_t most_links = 12;

/// As units.js names it.
const char* unit_of(ValueType type) {
  switch (type) {
    case ValueType::size:
      return "bytes";
    case ValueType::time:
      return "us";
    case ValueType::rate:
      return "rate";
    default:
      return "";
  }
}

/// Where a label lies on a chart's axis: in bytes, microseconds or bytes a second. Null if it is no number.
Json position_of(const Cell& label, ValueType type) {
  const std::string text = label.exact();
  if (text.find_first_of("0123456789") != 0) {
    return nullptr;
  }
  switch (type) {
    case ValueType::time:
      return parse_time(text).microseconds();
    case ValueType::rate:
      return parse_rate(text).bytes_per_second();
    default:
      return std::holds_alternative<std::string>(label.value) ? Json() : Json::parse(text);
  }
}

}  // namespace

std::size_t links_for_report(const ScenarioSet& scenarios) {
  if (scenarios.size() > most_points) {
    throw InputError(
        fmt::format("a report holds up to {} points, and the sweep has {}", most_points, scenarios.size()));
  }
  return scenarios.size() <= most_points_with_links ? most_links : 0;
}

std::string sweep_data(const ScenarioSet& scenarios, const std::vector<Row>& rows) {
  const std::size_t links = links_for_report(scenarios);
  Json data{
      {"kind", "run"}, {"scenario", scenarios.merged()}, {"keys", Json::array()}, {"rows", Json::array()}};
  data["columns"] = column_names(rows, Format::table);
  for (const SweptKey& swept : scenarios.swept_keys()) {
    Json& key = data["keys"].emplace_back(
        Json{{"key", swept.key}, {"stride", swept.stride}, {"unit", unit_of(swept.type)}});
    for (const Cell& label : swept.labels) {
      key["labels"].push_back(label.shown());
      key["positions"].push_back(position_of(label, swept.type));
    }
  }
  for (const Row& row : rows) {
    Json& json = data["rows"].emplace_back(json_row(row, {}));
    json.erase("parameters");
    json.erase("notes");
    json["point"] = row.point;
    for (const NamedCells& link : std::span(row.links).first(std::min(row.links.size(), links))) {
      json["links"].push_back(as_json(link));
    }
  }
  return dump_json(data);
}

}  // namespace hopcast
