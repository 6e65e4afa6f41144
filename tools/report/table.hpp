#pragma once

#include <functional>
#include <string>
#include <vector>

#include "scenarios/format/json.hpp"
#include "scenarios/results/result.hpp"

namespace hopcast {

enum class Format : std::uint8_t { table, csv, json, dot };

/// Rows that all have the same names in the same order. A column that is empty throughout is left out.
using Table = std::vector<NamedCells>;

/// Aligned, with readable units.
std::string as_text(const Table& table);
/// RFC 4180. Text that a spreadsheet would run as a formula gets a leading apostrophe.
std::string as_csv(const Table& table);
std::string as_markdown(const Table& table);
/// An object of the cells that are not empty.
Json as_json(const NamedCells& row);
Json as_json(const Table& table);

/// JSON is {"version": 1, NAME: [rows]}.
std::string render(const Table& table, Format format, const std::string& name);
/// Like `render`, for a table too long to hold. It asks for each row up to three times, and keeps none.
std::string render_lazily(std::size_t rows, const std::function<NamedCells(std::size_t)>& row, Format format,
                          const std::string& name);

}  // namespace hopcast
