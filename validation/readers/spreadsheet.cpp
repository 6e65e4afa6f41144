#include "validation/readers/spreadsheet.hpp"

#include <boost/spirit/home/x3.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <regex>

#include "sim/units/error.hpp"
#include "sim/units/terminal.hpp"
#include "sim/units/text.hpp"
#include "validation/readers/log.hpp"

namespace hopcast {
namespace {

using Row = Spreadsheet::Row;

std::string cleaned(std::string field) { return std::string(trim(as_displayed(std::move(field)))); }

/// Rows until the text ends, and whether it ends outside quotes. As in RFC 4180, except that spaces may
/// surround the quotes, and that a quote which does not end its field is part of it.
std::pair<std::vector<Row>, bool> parse(std::string_view text, char separator) {
  namespace x3 = boost::spirit::x3;
  const auto quote_mark = x3::lit('"');
  const auto field_end = x3::lit(separator) | x3::eol | x3::eoi;
  const auto opening = *x3::lit(' ') >> quote_mark;
  const auto closing = quote_mark >> *x3::lit(' ') >> &field_end;
  const auto quoted = *((quote_mark >> x3::char_('"')) | (x3::char_ - closing));

  std::vector<Row> rows{{1}};
  int line = 1;
  for (const char *at = text.begin(), *end = text.end(); at != end;) {
    const char* const start = at;
    const char* inside = at;
    std::string field;
    if (!x3::parse(inside, end, opening)) {
      x3::parse(at, end, *(x3::char_ - field_end), field);
    } else if (x3::parse(inside, end, quoted, field) && x3::parse(inside, end, closing)) {
      at = inside;
    } else {
      return {std::move(rows), false};
    }
    rows.back().fields.push_back(cleaned(std::move(field)));
    const bool goes_on = x3::parse(at, end, x3::lit(separator));
    if (goes_on && at == end) {
      rows.back().fields.emplace_back();
    }
    const bool has_ended = !goes_on && x3::parse(at, end, x3::eol);
    line += static_cast<int>(std::count(start, at, '\n'));
    if (has_ended) {
      rows.back().fields.shrink_to_fit();
      rows.push_back({line});
    }
  }
  return {std::move(rows), true};
}

/// The decimal mark that a number proves, or zero: "1,234" proves none.
char proven_mark(const std::string& number) {
  static const std::regex grouped(R"([1-9]\d{0,2}([.,])\d{3}(\1\d{3})*)");
  const std::size_t last = number.find_last_of(".,");
  if (last == std::string::npos || number.size() > 64) {
    return 0;
  }
  if (!std::regex_match(number, grouped)) {
    return number[last];
  }
  const char other = number[last] == '.' ? ',' : '.';
  return std::ranges::count(number, number[last]) > 1 ? other : '\0';
}

void ungroup(std::string& number, char mark) {
  std::erase_if(number, [mark](char c) { return c == (mark == ',' ? '.' : ',') || c == ' ' || c == '\''; });
  std::ranges::replace(number, ',', '.');
}

}  // namespace

std::optional<Spreadsheet> Spreadsheet::read(std::string_view text, std::string_view heading) {
  if (lower_case(text).find(heading) == std::string::npos) {
    return std::nullopt;
  }
  for (const char separator : {',', ';', '\t', '|'}) {
    auto [rows, closed] = parse(text, separator);
    const int last_line = rows.back().line;
    std::erase_if(rows, [](const Row& row) { return std::ranges::all_of(row.fields, &std::string::empty); });
    const auto header = std::ranges::find_if(rows, [&](const Row& row) {
      return std::ranges::count_if(row.fields, std::not_fn(&std::string::empty)) > 2 &&
             std::ranges::any_of(row.fields,
                                 [&](const std::string& name) { return same_name(name, heading); });
    });
    if (header != rows.end() && !closed) {
      throw InputError(fmt::format("line {}: a quote is never closed", last_line));
    }
    if (header != rows.end()) {
      Row names = std::move(*header);
      rows.erase(rows.begin(), header + 1);
      return Spreadsheet{separator, std::move(names), std::move(rows)};
    }
  }
  return std::nullopt;
}

void Spreadsheet::normalise_numbers(std::span<const std::size_t> counts, std::size_t fractional) {
  const Row* proof = nullptr;
  char mark = 0;
  for (const Row& row : rows) {
    const char own = proven_mark(row.fields[fractional]);
    if (own != 0 && mark != 0 && own != mark) {
      throw InputError(fmt::format("line {}: {} and line {}'s {} have different decimal marks", row.line,
                                   quote(row.fields[fractional]), proof->line,
                                   quote(proof->fields[fractional])));
    }
    if (own != 0) {
      mark = own;
      proof = &row;
    }
  }
  for (Row& row : rows) {
    std::string& number = row.fields[fractional];
    const bool has_comma = number.find(',') != std::string::npos;
    if (mark == 0 && has_comma && separator != ';') {
      throw InputError(
          fmt::format("line {}: the comma in {} could be a decimal mark or group thousands; write a point",
                      row.line, quote(number)));
    }
    ungroup(number, mark == 0 && has_comma ? ',' : mark);
    for (const std::size_t column : counts) {
      std::string& count = row.fields[column];
      const bool has_unit = count.find_first_of("BKMGbkmg") != std::string::npos;
      const char own = proven_mark(count);
      // In a whole number, a mark before three digits groups thousands.
      if (own == 0 && !has_unit) {
        ungroup(count, count.find('.') == std::string::npos ? '.' : ',');
      } else if (own != 0) {
        ungroup(count, own);
      }
    }
  }
}

}  // namespace hopcast
