#include "tools/report/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <ranges>

#include "sim/units/text.hpp"

namespace hopcast {
namespace {

struct FilledColumn {
  std::size_t index;
  std::string name;
  bool has_words = false;
  std::size_t width = 0;
};

// In the templates below, `Rows` is a Table or a view that makes each row when it is asked for.

template <class Rows>
std::vector<FilledColumn> filled_columns(const Rows& rows) {
  std::map<std::size_t, FilledColumn> filled;
  for (const NamedCells& row : rows) {
    for (std::size_t index = 0; index < row.size(); ++index) {
      if (const auto& [name, cell] = row[index]; cell.value.index() != 0) {
        FilledColumn& column = filled.try_emplace(index, FilledColumn{index, name}).first->second;
        column.has_words = column.has_words || std::holds_alternative<std::string>(cell.value);
      }
    }
  }
  std::vector<FilledColumn> columns;
  std::ranges::move(filled | std::views::values, std::back_inserter(columns));
  return columns;
}

std::vector<std::string> names_of(const std::vector<FilledColumn>& columns) {
  std::vector<std::string> names;
  std::ranges::transform(columns, std::back_inserter(names), &FilledColumn::name);
  return names;
}

std::vector<std::string> texts_of(const NamedCells& row, const std::vector<FilledColumn>& columns,
                                  std::string (*text)(const Cell&)) {
  std::vector<std::string> texts;
  texts.reserve(columns.size());
  for (const FilledColumn& column : columns) {
    texts.push_back(text(row[column.index].second));
  }
  return texts;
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

template <class Rows>
std::string aligned_text(const Rows& rows) {
  std::vector<FilledColumn> columns = filled_columns(rows);
  for (FilledColumn& column : columns) {
    column.name = without_unit(column.name);
    column.width = column.name.size();
  }
  for (const NamedCells& row : rows) {
    for (FilledColumn& column : columns) {
      column.width = std::max(column.width, printable(row[column.index].second).size());
    }
  }
  std::string text;
  const auto add_line = [&](const std::vector<std::string>& texts) {
    std::string line;
    for (std::size_t index = 0; const FilledColumn& column : columns) {
      const std::string& each = texts[index++];
      line += column.has_words ? fmt::format("{:<{}}  ", each, column.width)
                               : fmt::format("{:>{}}  ", each, column.width);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  };
  add_line(names_of(columns));
  for (const NamedCells& row : rows) {
    add_line(texts_of(row, columns, printable));
  }
  return text;
}

template <class Rows>
std::string csv_text(const Rows& rows) {
  const std::vector<FilledColumn> columns = filled_columns(rows);
  std::string text = fmt::format("{}\n", fmt::join(names_of(columns), ","));
  for (const NamedCells& row : rows) {
    text += fmt::format("{}\n", fmt::join(texts_of(row, columns, csv_field), ","));
  }
  return text;
}

/// The text that `dump_json` would give for the whole document, which as a tree takes far more memory.
template <class Rows>
std::string json_text(const Rows& rows, const std::string& name) {
  std::string text = fmt::format("{{\n  \"version\": 1,\n  {}: [", dump_json(name));
  for (const NamedCells& row : rows) {
    const std::string object = dump_json(as_json(row), 2);
    if (text.ends_with('[')) {
      text.reserve(2 * object.size() * rows.size());  // growing would hold the text twice
    } else {
      text += ',';
    }
    for (const std::string_view line : pieces_of(object, '\n')) {
      text.append("\n    ").append(line);
    }
  }
  text += rows.empty() ? "]\n}\n" : "\n  ]\n}\n";
  return text;
}

template <class Rows>
std::string text_in(Format format, const Rows& rows, const std::string& name) {
  if (format == Format::json) {
    return json_text(rows, name);
  }
  return format == Format::csv ? csv_text(rows) : aligned_text(rows);
}

}  // namespace

std::string as_text(const Table& table) { return aligned_text(table); }

std::string as_csv(const Table& table) { return csv_text(table); }

std::string as_markdown(const Table& table) {
  const std::vector<FilledColumn> columns = filled_columns(table);
  const auto line = [](const std::vector<std::string>& texts) {
    return fmt::format("| {} |\n", fmt::join(texts, " | "));
  };
  std::string text = line(names_of(columns)) + line(std::vector<std::string>(columns.size(), "---"));
  for (const NamedCells& row : table) {
    text += line(texts_of(row, columns, printable));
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
  return text_in(format, table, name);
}

std::string render_lazily(std::size_t rows, const std::function<NamedCells(std::size_t)>& row, Format format,
                          const std::string& name) {
  return text_in(format, std::views::iota(std::size_t{0}, rows) | std::views::transform(std::cref(row)),
                 name);
}

}  // namespace hopcast
