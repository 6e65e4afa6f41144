#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace hopcast {

/// A line of a log, trimmed, and without the prefix that a launcher or a logger put before it.
struct Line {
  int number;
  std::string_view text;
  /// The line is a row whose last number has lost digits.
  bool is_cut = false;

  /// The line's words, split at blanks.
  std::vector<std::string_view> fields() const;
  bool has(std::string_view part) const { return text.find(part) != std::string_view::npos; }
  /// What follows `part`, trimmed; empty without it.
  std::string_view after(std::string_view part) const;
  /// The whole number that follows `part`.
  std::optional<int> count_after(std::string_view part) const;
};

/// `mpirun --tag-output` tags each piece of a line that a program flushes. This keeps the first tag alone.
std::string without_repeated_tags(std::string text);

/// The lines of `text` that are not empty. Where the labels of several jobs or hosts alternate, each one's
/// lines are put together.
std::vector<Line> lines_of(std::string_view text);

}  // namespace hopcast
