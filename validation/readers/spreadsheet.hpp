#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hopcast {

/// CSV as a spreadsheet saves it. Fields are trimmed, and empty rows are left out.
struct Spreadsheet {
  struct Row {
    int line;
    std::vector<std::string> fields;
  };

  char separator;
  Row header;
  std::vector<Row> rows;

  /// The first row with a column called `heading` and others is the header, and shows the separator. Throws
  /// InputError for a quote that is never closed.
  static std::optional<Spreadsheet> read(std::string_view text, std::string_view heading);

  /// Gives the columns' numbers a decimal point and no grouping. Throws InputError for an ambiguous comma.
  void normalise_numbers(std::span<const std::size_t> counts, std::size_t fractional);
};

}  // namespace hopcast
