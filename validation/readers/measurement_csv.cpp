#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "scenarios/format/limits.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "sim/units/units.hpp"
#include "validation/readers/log.hpp"
#include "validation/readers/spreadsheet.hpp"

namespace hopcast {
namespace {

constexpr std::array<std::string_view, 12> own_columns{
    "benchmark", "algorithm", "nodes", "ranks_per_node", "size_bytes", "statistic",
    "time_us",   "method",    "ranks", "placement",      "protocol",   "root_shift"};

using Columns = std::map<std::string, std::size_t>;

/// Removes brackets, so that "Time (us)" matches time_us.
std::string bare(std::string heading) {
  std::erase_if(heading, [](char c) { return c == '(' || c == ')' || c == '[' || c == ']'; });
  return heading;
}

Columns columns_in(const Spreadsheet::Row& header, std::vector<std::string>& notes) {
  std::vector<std::string_view> known(own_columns.begin(), own_columns.end());
  known.insert(known.end(), workload_columns.begin(), workload_columns.end());
  known.insert(known.end(), collective_columns.begin(), collective_columns.end());
  known.insert(known.end(), further_columns.begin(), further_columns.end());
  known.insert(known.end(), nccl_columns.begin(), nccl_columns.end());
  Columns columns;
  std::vector<std::string> others;
  for (std::size_t index = 0; index < header.fields.size(); ++index) {
    const std::string& heading = header.fields[index];
    const auto name = std::ranges::find_if(known, [&](auto each) { return same_name(each, bare(heading)); });
    if (name != known.end() && !columns.emplace(*name, index).second) {
      throw InputError(fmt::format("there are two columns {}", *name));
    }
    if (name == known.end() && !heading.empty()) {
      others.push_back(quote(heading));
    }
  }
  for (const char* needed : {"size_bytes", "time_us"}) {
    if (!columns.contains(needed)) {
      throw InputError(fmt::format("the column {} is missing", needed));
    }
  }
  if (!others.empty()) {
    notes.push_back(fmt::format("these columns are not used: {}", fmt::join(others, ", ")));
  }
  return columns;
}

int count_in(std::string_view text) {
  const std::int64_t count = parse_count(text);
  if (count < 1 || count > most_ranks) {
    throw InputError(fmt::format("{} is outside the limits of 1 to {}", quote(text), most_ranks));
  }
  return static_cast<int>(count);
}

/// A key's value in canonical spelling, so that equal experiments compare equal.
std::string key_value(std::string_view key, std::string_view text) {
  if (key == "bidirectional" || key == "acknowledged" || key == "nonblocking") {
    return parse_flag(text) ? "true" : "";
  }
  if (key == "delay" || key == "lead" || key == "compute") {
    std::string time(text);
    std::ranges::replace(time, ',', '.');
    return parse_time(time) > Time() || key == "lead" ? time : "";
  }
  if (key == "background") {
    const Bytes size = parse_size(text);
    return size > Bytes() ? std::to_string(size.count()) : "";
  }
  const bool is_name = key == "operation" || key == "verb" || key == "sync" || key == "targets" ||
                       key == "side" || key == "first" || key == "gpu" || key == "nccl";
  return is_name ? lower_case(text) : std::to_string(parse_count(text));
}

/// The value of one of `collective_columns` in canonical spelling; nothing if the workload has no such value.
std::optional<std::string_view> collective_value(std::string_view key, std::string_view text) {
  if (key == "datatype") {
    return datatype_like(text);
  }
  for (const std::string_view grouping : {"block", "cyclic", "random"}) {
    if (same_name(grouping, text)) {
      return grouping;
    }
  }
  return std::nullopt;
}

Measurement measurement_in(const Spreadsheet::Row& row, const Columns& columns, LogTable& table) {
  Measurement m{.line = row.line};
  const auto read = [&](std::string_view name, bool required, const auto& take) {
    const auto column = columns.find(std::string(name));
    if (column != columns.end() && !row.fields[column->second].empty()) {
      in_context(name, [&] { take(row.fields[column->second]); });
    } else if (required) {
      throw InputError(fmt::format("{} is empty", name));
    }
  };
  read("benchmark", true, [&](const auto& text) { m.benchmark = benchmark_named(text); });

  read("algorithm", false, [&](const auto& text) { m.algorithm = lower_case(text); });
  read("nodes", false, [&](const auto& text) { m.nodes = count_in(text); });
  read("ranks_per_node", false, [&](const auto& text) { m.ranks_per_node = count_in(text); });
  read("ranks", false, [&](const auto& text) { m.ranks = count_in(text); });
  read("size_bytes", m.collective() != Collective::barrier,
       [&](const auto& text) { m.size = parse_size(text); });
  read("statistic", false, [&](const auto& text) {
    const bool is_mean = same_name(text, "avg") || same_name(text, "average");
    m.statistic = is_mean ? Statistic::mean : static_cast<Statistic>(index_among(statistic_names, text));
  });
  read("method", false,
       [&](const auto& text) { m.method = static_cast<Method>(index_among(method_names, text)); });
  read("placement", false,
       [&](const auto& text) { m.seating = static_cast<RankMapping>(index_among(seating_names, text)); });
  read("protocol", false, [&](const auto& text) { m.is_eager = index_among(protocol_names, text) == 0; });
  read("time_us", true, [&](const auto& text) {
    m.time_us = parse_number(text);
    if (m.time_us <= 0 || text.ends_with('%')) {
      throw InputError(fmt::format("{} is not a time above zero", quote(text)));
    }
  });
  const auto read_key = [&](std::string_view key) {
    read(key, false, [&](const auto& text) { m.keys[std::string(key)] = key_value(key, text); });
  };
  std::ranges::for_each(workload_columns, read_key);
  std::ranges::for_each(further_columns, read_key);
  std::ranges::for_each(nccl_columns, read_key);
  for (const std::string_view key : collective_columns) {
    read(key, false, [&](const auto& text) {
      if (const auto value = collective_value(key, text); value && m.collective()) {
        m.keys[std::string(key)] = *value;
      } else {
        table.note(fmt::format("the {} {} of {} is not used", key, quote(text), m.benchmark));
      }
    });
  }
  read("root_shift", false, [&](const auto& text) { m.shifts_root = parse_flag(text); });
  if (m.shifts_root && !has_root(m.collective().value_or(Collective::barrier))) {
    throw InputError(fmt::format("root_shift is set, but {} has no root", m.benchmark));
  }
  std::erase_if(m.keys, [](const auto& key) { return key.second.empty(); });
  return m;
}

}  // namespace

LogTables read_measurement_csv(std::string_view text) {
  std::optional<Spreadsheet> sheet = Spreadsheet::read(text, "benchmark");
  if (!sheet) {
    return {};
  }
  LogTables tables{{.title = "measurement CSV", .line = sheet->header.line, .is_placed = true}};
  LogTable& table = tables.front();
  const Columns columns =
      in_context(fmt::format("line {}", table.line), [&] { return columns_in(sheet->header, table.notes); });
  const std::size_t width = sheet->header.fields.size();
  std::erase_if(sheet->rows, [&](const Spreadsheet::Row& row) {
    return row.fields == sheet->header.fields || row.fields.front().starts_with('#');  // joined files
  });
  for (Spreadsheet::Row& row : sheet->rows) {
    if (row.fields.size() > width && !std::all_of(row.fields.begin() + std::ssize(sheet->header.fields),
                                                  row.fields.end(), std::mem_fn(&std::string::empty))) {
      throw InputError(fmt::format("line {}: it has {} fields, but the header has {}", row.line,
                                   row.fields.size(), width));
    }
    row.fields.resize(width);
  }
  std::vector<std::size_t> counts;
  for (const char* name : {"size_bytes", "nodes", "ranks_per_node", "ranks"}) {
    if (columns.contains(name)) {
      counts.push_back(columns.at(name));
    }
  }
  sheet->normalise_numbers(counts, columns.at("time_us"));
  table.rows.reserve(sheet->rows.size());
  for (Spreadsheet::Row& row : sheet->rows) {
    table.rows.push_back(
        in_context(fmt::format("line {}", row.line), [&] { return measurement_in(row, columns, table); }));
    row = {};  // its memory serves the next measurement
  }
  return tables;
}

}  // namespace hopcast
