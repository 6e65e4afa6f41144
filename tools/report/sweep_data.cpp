#include "tools/report/sweep_data.hpp"

#include <nlohmann/json.hpp>

#include <map>
#include <set>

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

bool is_algorithm(const std::string& key) {
  return key == "workload.algorithm" || key.starts_with("mpi.algorithms");
}
bool is_design(const std::string& key) { return key == "design"; }

/// The points that the intervals cannot tell from the fastest of those that differ only in the `compared`
/// key.
std::set<std::size_t> close_to_best(const ScenarioSet& scenarios, const std::vector<Row>& rows,
                                    bool (*compared)(const std::string&)) {
  const std::vector<SweptKey> keys = scenarios.swept_keys();
  const auto varied = std::ranges::find_if(
      keys, [compared](const SweptKey& swept) { return swept.labels.size() > 1 && compared(swept.key); });
  std::map<std::size_t, std::vector<const Row*>> rivals;
  for (const Row& row : rows) {
    const bool fell_back = std::ranges::count(row.columns, "fallback", &NamedCells::value_type::first) > 0;
    if (varied != keys.end() && row.uncertainty && (compared == is_design || !fell_back)) {
      rivals[row.point - row.point / varied->stride % varied->labels.size() * varied->stride].push_back(&row);
    }
  }
  std::set<std::size_t> close;
  for (const auto& [first, group] : rivals) {
    const Row& best = *std::ranges::min(group, {}, &Row::time_us);
    for (const Row* row : group) {
      // "default" is no rival of the algorithm that it stands for.
      const bool is_same =
          row == &best || (compared == is_algorithm && row->uncertainty->call == best.uncertainty->call);
      if (!is_same && !speedup_of(*row, best).value_or(Speedup()).is_distinguishable()) {
        close.insert(row->point);
      }
    }
  }
  return close;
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
  data["title"] = Json::parse(scenarios.given("title"));
  data["currency"] = Json::parse(scenarios.given("prices.currency"));
  data["columns"] = column_names(rows, Format::table);
  for (const SweptKey& swept : scenarios.swept_keys()) {
    Json& key = data["keys"].emplace_back(
        Json{{"key", swept.key}, {"stride", swept.stride}, {"unit", unit_of(swept.type)}});
    for (const Cell& label : swept.labels) {
      key["labels"].push_back(label.shown());
      key["positions"].push_back(position_of(label, swept.type));
    }
  }
  const std::set<std::size_t> close = close_to_best(scenarios, rows, is_algorithm);
  const std::set<std::size_t> close_designs = close_to_best(scenarios, rows, is_design);
  for (const Row& row : rows) {
    Json& json = data["rows"].emplace_back(json_row(row, {}));
    json.erase("parameters");
    json.erase("notes");
    json["point"] = row.point;
    if (close.contains(row.point)) {
      json["is_close_to_best"] = true;
    }
    if (close_designs.contains(row.point)) {
      json["is_close_to_best_design"] = true;
    }
    if (!row.picture.empty()) {
      json["picture"] = as_json(row.picture);
    }
    for (const NamedCells& link : std::span(row.links).first(std::min(row.links.size(), links))) {
      json["links"].push_back(as_json(link));
    }
    if (!row.queues.empty()) {
      json["queues"] = as_json(row.queues);
    }
  }
  return dump_json(data);
}

}  // namespace hopcast
