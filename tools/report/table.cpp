#include "tools/report/table.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <functional>

namespace hopcast {
namespace {

using Grid = std::vector<std::vector<std::string>>;

std::vector<std::size_t> filled_columns(const Table& table) {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; !table.empty() && column < table.front().size(); ++column) {
    if (std::ranges::any_of(table,
                            [&](const NamedCells& row) { return row[column].second.value.index() != 0; })) {
      columns.push_back(column);
    }
  }
  return columns;
}

/// The headings, then the rows.
Grid grid_of(const Table& table, const std::function<std::string(const std::string&)>& heading,
             const std::function<std::string(const Cell&)>& text) {
  Grid grid(table.size() + 1);
  for (const std::size_t column : filled_columns(table)) {
    grid[0].push_back(heading(table.front()[column].first));
    for (std::size_t row = 0; row < table.size(); ++row) {
      grid[row + 1].push_back(text(table[row][column].second));
    }
  }
  return grid;
}

/// People get the unit in each cell, so the heading drops it.
std::string without_unit(const std::string& name) {
  const bool has_unit = name.ends_with("_us") || name.ends_with("_MBps");
  return has_unit ? name.substr(0, name.rfind('_')) : name;
}

std::string csv_field(const Cell& cell) {
  std::string text = cell.exact();
  if (std::holds_alternative<std::string>(cell.value) && text.find_first_of("=+-@\t\r") == 0) {
    text.insert(0, "'");
  }
  if (text.find_first_of(",;\"\r\n") == std::string::npos) {
    return text;
  }
  std::string quoted = "\"";
  for (const char c : text) {
    quoted.append(c == '"' ? 2 : 1, c);
  }
  return quoted + "\"";
}

std::string printable(const Cell& cell) {
  std::string text = cell.shown();
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, '?');
  return text;
}

}  // namespace

std::string as_text(const Table& table) {
  const Grid grid = grid_of(table, without_unit, printable);
  std::vector<std::string> lines(grid.size());
  for (std::size_t column = 0; const std::size_t source : filled_columns(table)) {
    const bool words = std::ranges::any_of(table, [&](const NamedCells& row) {
      return std::holds_alternative<std::string>(row[source].second.value);
    });
    std::size_t width = 0;
    for (const auto& row : grid) {
      width = std::max(width, row[column].size());
    }
    for (std::size_t row = 0; row < grid.size(); ++row) {
      const std::string& text = grid[row][column];
      lines[row] += words ? fmt::format("{:<{}}  ", text, width) : fmt::format("{:>{}}  ", text, width);
    }
    ++column;
  }
  std::string text;
  for (const std::string& line : lines) {
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string as_csv(const Table& table) {
  std::string text;
  for (const auto& row : grid_of(table, std::identity(), csv_field)) {
    text += fmt::format("{}\n", fmt::join(row, ","));
  }
  return text;
}

std::string as_markdown(const Table& table) {
  Grid grid = grid_of(table, std::identity(), printable);
  grid.insert(grid.begin() + 1, std::vector<std::string>(grid[0].size(), "---"));
  std::string text;
  for (const auto& row : grid) {
    text += fmt::format("| {} |\n", fmt::join(row, " | "));
  }
  return text;
}

Json as_json(const NamedCells& row) {
  Json object = Json::object();
  for (const auto& [name, cell] : row) {
    std::visit(
        [&object, &key = name]<class T>(const T& held) {
          if constexpr (!std::same_as<T, std::monostate>) {
            object[key] = held;
          }
        },
        cell.value);
  }
  return object;
}

Json as_json(const Table& table) {
  Json rows = Json::array();
  for (const NamedCells& row : table) {
    rows.push_back(as_json(row));
  }
  return rows;
}

std::string render(const Table& table, Format format, const std::string& name) {
  if (format != Format::json) {
    return format == Format::csv ? as_csv(table) : as_text(table);
  }
  return dump_json({{"version", 1}, {name, as_json(table)}}, 2) + "\n";
}

}  // namespace hopcast
