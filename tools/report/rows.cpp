#include "tools/report/rows.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <set>

#include "sim/units/text.hpp"

namespace hopcast {
namespace {

Cell error_cell(const Row& row) {
  constexpr std::size_t widest = 120;
  const std::string line = row.error.substr(0, row.error.find('\n'));
  return row.failure == Failure::none
             ? Cell{}
             : Cell{row.error, line.size() > widest ? line.substr(0, line.rfind(' ', widest)) + "..." : line};
}

/// The parameters, the `cells` by those names, and the error.
NamedCells line_of(const Row& row, const std::vector<std::string>& names, const NamedCells& cells) {
  NamedCells line = row.parameters;
  line.reserve(line.size() + names.size() + 1);
  for (const std::string& name : names) {
    const auto own = std::ranges::find(cells, name, &NamedCells::value_type::first);
    line.emplace_back(name, own == cells.end() ? Cell{} : own->second);
  }
  line.emplace_back("error", error_cell(row));
  return line;
}

Table main_table(const std::vector<Row>& rows, Format format) {
  const std::vector<std::string> names = column_names(rows, format);
  Table table;
  table.reserve(rows.size());
  for (const Row& row : rows) {
    table.push_back(line_of(row, names, row.columns));
  }
  return table;
}

/// Leaves out the results that are the same in all rows, and then the less needed ones until the table fits a
/// terminal.
std::string narrow_text(Table table, std::size_t swept_keys) {
  constexpr std::size_t terminal = 120;
  constexpr std::array least_needed{
      "wasted_rtrs",         "control_messages", "messages",    "bytes", "steps",    "tuning",
      "time_min_us",         "time_max_us",      "time_p99_us", "algbw", "striping", "algorithm",
      "communication_share", "memory_bytes"};
  constexpr std::array always_shown{"time_us", "cost",  "time_low_us", "time_high_us",
                                    "speedup", "error", "fallback",    "fits_in_memory"};
  std::vector<std::string> hidden;
  const auto hide = [&](std::size_t column) {
    if (std::ranges::any_of(
            table, [column](const NamedCells& line) { return line[column].second.value.index() != 0; })) {
      hidden.push_back(table.front()[column].first);
    }
    std::ranges::for_each(table, [column](NamedCells& line) { line[column].second = {}; });
  };
  const NamedCells first = table.front();
  for (std::size_t column = swept_keys; table.size() > 1 && column < first.size(); ++column) {
    const auto is_same = [&](const NamedCells& line) {
      return line[column].second.shown() == first[column].second.shown();
    };
    if (std::ranges::count(always_shown, first[column].first) == 0 && std::ranges::all_of(table, is_same)) {
      hide(column);
    }
  }
  std::string text = as_text(table);
  for (const char* name : least_needed) {
    const std::size_t column = std::ranges::find(first, name, &NamedCells::value_type::first) - first.begin();
    if (column < first.size() &&
        std::ranges::any_of(
            pieces_of(text, '\n'), [](std::string_view line) { return line.size() > terminal; })) {
      hide(column);
      text = as_text(table);
    }
  }
  return hidden.empty() ? text : fmt::format("{}--wide adds {}.\n", text, fmt::join(hidden, ", "));
}

Table detail_table(const std::vector<Row>& rows, Table Row::* detail, bool shows_failures) {
  std::vector<std::string> names;
  Table table;
  for (const Row& row : rows) {  // the packet engine's lines have the others' columns, and then more
    for (const NamedCells& cells : row.*detail) {
      if (cells.size() > names.size()) {
        names.clear();
        std::ranges::transform(cells, std::back_inserter(names), &NamedCells::value_type::first);
      }
    }
  }
  for (const Row& row : rows) {
    for (const NamedCells& cells : row.*detail) {
      table.push_back(line_of(row, names, cells));
    }
    if (shows_failures && row.failure != Failure::none) {
      table.push_back(line_of(row, names, {}));
    }
  }
  return table;
}

}  // namespace

std::vector<std::string> column_names(const std::vector<Row>& rows, Format format) {
  static const std::set<std::string_view> counters{
      "control_messages", "wasted_rtrs", "pauses", "marks", "drops", "trims", "resends", "timeouts"};
  std::set<std::string_view> used{"time_us"};
  for (const Row& row : rows) {
    for (const auto& [name, cell] : row.columns) {
      const bool is_idle = format == Format::table && counters.contains(name) && cell.exact() == "0";
      if (!is_idle && (name != "striping" || !row.is_striping_moot)) {
        used.insert(name);
      }
    }
  }
  std::vector<std::string> names;
  std::ranges::transform(Result().columns(), std::back_inserter(names), &NamedCells::value_type::first);
  names.insert(std::ranges::find(names, "time_us") + 1, "speedup");
  // Scripts may count the columns of release 0.1, so in CSV the later ones come last.
  names.insert(std::ranges::find(names, "time_low_us"), {"switches", "cables"});
  names.insert(names.end(), {"speedup_low", "speedup_high", "verdict"});
  if (format == Format::table) {
    for (const auto& [name, before] : {std::pair("time_low_us", "time_us"),
                                       {"time_high_us", "time_low_us"},
                                       {"speedup_low", "speedup"},
                                       {"speedup_high", "speedup_low"},
                                       {"verdict", "speedup_high"},
                                       {"communication_share", "verdict"},
                                       {"cost", "communication_share"},
                                       {"algbw", "cost"},
                                       {"busbw", "algbw"}}) {
      std::erase(names, name);
      names.insert(std::ranges::find(names, before) + 1, name);
    }
  }
  for (const auto& [key, label] :
       rows.empty() || format == Format::table ? NamedCells() : rows.front().parameters) {
    names.insert(names.end(), {key + "_us", key + "_MBps"});
  }
  std::erase_if(names, [&used](const std::string& name) { return !used.contains(name); });
  return names;
}

Json json_row(const Row& row, ExtraColumns extras) {
  Json json = {{"parameters", as_json(row.parameters)}};
  json.update(as_json(row.columns));
  if (row.failure != Failure::none) {
    json["error"] = row.error;
  }
  if (!row.notes.empty()) {
    json["notes"] = row.notes;
  }
  for (const DetailTable& table : detail_tables) {
    if ((extras.*table.is_wanted || table.lines == &Row::by_step) && !(row.*table.lines).empty()) {
      json[table.key] = as_json(row.*table.lines);
    }
  }
  return json;
}

std::string render_rows(const std::vector<Row>& rows, ExtraColumns extras, Format format, bool is_wide) {
  if (format == Format::json) {
    Json document{{"version", 1}, {"results", Json::array()}};
    for (const Row& row : rows) {
      document["results"].push_back(json_row(row, extras));
    }
    return dump_json(document, 2) + "\n";
  }
  if (rows.empty()) {
    return "";
  }
  if (format == Format::csv) {
    const auto* wanted = std::ranges::find_if(
        detail_tables, [&extras](const DetailTable& table) { return extras.*table.is_wanted; });
    return as_csv(wanted != detail_tables.end() ? detail_table(rows, wanted->lines, true)
                                                : main_table(rows, format));
  }
  std::string text = is_wide ? as_text(main_table(rows, format))
                             : narrow_text(main_table(rows, format), rows.front().parameters.size());
  extras.steps = extras.steps || rows.size() == 1;
  for (const DetailTable& detail : detail_tables) {
    const Table table = extras.*detail.is_wanted ? detail_table(rows, detail.lines, false) : Table();
    text += table.empty() ? "" : "\n" + as_text(table);
  }
  return text;
}

}  // namespace hopcast
