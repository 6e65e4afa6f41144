// Benchmarks print a column with a fixed number of decimals, and mostly aligned. A row is cut if it shows two
// of these signs: no end of line, fewer decimals, and an end short of the lines above. One sign alone may be
// someone's typing.

#include "validation/readers/cut_rows.hpp"

#include "sim/units/text.hpp"
#include "validation/readers/log.hpp"

namespace hopcast {
namespace {

std::string_view last_field(const Line& line) { return line.text.substr(line.text.find_last_of(" \t") + 1); }

bool is_numeric_row(const Line& line) {
  return is_digits(line.text.substr(0, 1)) && number_in(last_field(line));
}

/// The length of the last number's fraction, with its point.
std::size_t fraction_length(const Line& row) {
  const std::string_view number = last_field(row);
  return number.size() - std::min(number.find('.'), number.size());
}

class CutFinder {
 public:
  CutFinder(std::string_view text, std::span<const Line> lines) : text_(text), lines_(lines) {}

  bool is_cut(std::size_t index) const {
    const Line& row = lines_[index];
    if (!is_numeric_row(row)) {
      return false;
    }
    const bool is_open = row.text.end() == text_.end();
    const bool is_last = index + 1 == lines_.size() || !is_numeric_row(lines_[index + 1]);
    const std::size_t fraction = fraction_length(row);
    const std::optional<std::size_t> model = is_last || fraction == 0 ? model_for(index) : std::nullopt;
    if (!model) {
      return false;
    }
    const Line& above = lines_[*model];
    if (!is_numeric_row(above)) {  // a lone row's header; a time has two decimals, and a count none
      const bool lacks_decimals = is_open ? fraction < 3 : !row.has(".");
      return is_last && lacks_decimals && is_padded(row) && width(row) < width(above);
    }
    const Line& second = lines_[model_for(*model).value_or(*model)];
    const bool is_short = is_padded(above) && width(row) < width(above) &&
                          (!is_numeric_row(second) || width(second) == width(above));
    return fraction_length(above) == 0 ? is_open && is_short
                                       : fraction < fraction_length(above) && (is_open || is_short);
  }

 private:
  /// The nearest whole row above with as many fields, or else the table's header.
  std::optional<std::size_t> model_for(std::size_t index) const {
    constexpr std::size_t reach = 8;
    const std::size_t fields = lines_[index].fields().size();
    for (std::size_t back = 1; back <= std::min(index, reach); ++back) {
      if (const Line& line = lines_[index - back];
          line.text.starts_with('#') ||
          (!line.is_cut && is_numeric_row(line) && line.fields().size() == fields)) {
        return index - back;
      }
    }
    return std::nullopt;
  }

  /// The line with its indentation and prefix.
  std::string_view whole(const Line& line) const {
    const std::string_view head(text_.begin(), line.text.end());
    return head.substr(head.find_last_of("\r\n") + 1);
  }
  std::size_t width(const Line& line) const { return whole(line).size(); }
  bool is_padded(const Line& line) const { return whole(line).find("    ") != std::string_view::npos; }

  std::string_view text_;
  std::span<const Line> lines_;
};

}  // namespace

void mark_cut_rows(std::string_view text, std::span<Line> lines) {
  const CutFinder finder(text, lines);
  for (std::size_t index = 0; index < lines.size(); ++index) {
    lines[index].is_cut = lines[index].is_cut || finder.is_cut(index);
  }
}

}  // namespace hopcast
