#include "topologies/importers/host_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view separators = ", \t\r\n";
constexpr std::size_t longest_name = 255;

void check_names(std::size_t names) {
  if (names > most_listed_names) {
    throw InputError(fmt::format("it has more than {} names", most_listed_names));
  }
}

/// A range such as "01-04". Its numbers are padded to the width of the first.
struct NumberRange {
  std::int64_t first;
  std::int64_t last;
  std::size_t width;
};

/// Some text, and then perhaps what stands between two brackets.
struct NamePart {
  std::string_view text;
  std::vector<NumberRange> ranges;
};
using NamePattern = std::vector<NamePart>;

std::vector<NumberRange> read_ranges(std::string_view text) {
  std::vector<NumberRange> ranges;
  for (const std::string_view piece : split(text, ',')) {
    const std::string_view low = trim(piece.substr(0, piece.find('-')));
    const std::string_view high =
        piece.find('-') == std::string_view::npos ? low : trim(piece.substr(piece.find('-') + 1));
    if (!is_digits(low, 18) || !is_digits(high, 18) ||
        std::stoll(std::string(low)) > std::stoll(std::string(high))) {
      throw InputError(fmt::format("{} is not a number or a rising range", quote(piece)));
    }
    ranges.push_back({std::stoll(std::string(low)), std::stoll(std::string(high)), low.size()});
  }
  return ranges;
}

/// Removes the pattern at the start of `rest`.
NamePattern take_pattern(std::string_view& rest) {
  NamePattern pattern;
  while (!rest.empty() && separators.find(rest.front()) == std::string_view::npos) {
    NamePart& part = pattern.emplace_back(NamePart{rest.substr(0, rest.find_first_of("[], \t\r\n"))});
    rest.remove_prefix(part.text.size());
    if (rest.starts_with(']') || (rest.starts_with('[') && rest.find(']') == std::string_view::npos)) {
      throw InputError("its brackets do not match");
    }
    if (rest.starts_with('[')) {
      part.ranges = read_ranges(rest.substr(1, rest.find(']') - 1));
      rest.remove_prefix(rest.find(']') + 1);
    }
  }
  return pattern;
}

std::size_t count_names(const NamePattern& pattern) {
  std::size_t names = 1;
  std::size_t length = 0;
  for (const NamePart& part : pattern) {
    std::size_t numbers = 0;
    std::size_t widest = 0;
    for (const NumberRange& range : part.ranges) {
      check_names(numbers += range.last - range.first + 1);
      widest = std::max({widest, range.width, fmt::formatted_size("{}", range.last)});
    }
    check_names(names *= std::max<std::size_t>(numbers, 1));
    length += part.text.size() + widest;
  }
  if (length > longest_name) {
    throw InputError(fmt::format("a name is longer than {} characters", longest_name));
  }
  return names;
}

void expand(std::span<const NamePart> parts, const std::string& start, std::vector<std::string>& names) {
  if (parts.empty() || parts.front().ranges.empty()) {
    names.push_back(parts.empty() ? start : start + std::string(parts.front().text));
    return;
  }
  for (const NumberRange& range : parts.front().ranges) {
    for (std::int64_t number = range.first; number <= range.last; ++number) {
      expand(parts.subspan(1), fmt::format("{}{}{:0{}}", start, parts.front().text, number, range.width),
             names);
    }
  }
}

void for_each_pattern(std::string_view list, const auto& visit) {
  while (list.find_first_not_of(separators) != std::string_view::npos) {
    list.remove_prefix(list.find_first_not_of(separators));
    visit(take_pattern(list));
  }
}

/// Removes a number without its leading zeros, or else one character.
std::string_view take_piece(std::string_view& text) {
  std::string_view piece = text.substr(0, std::max<std::size_t>(text.find_first_not_of(digits), 1));
  text.remove_prefix(piece.size());
  piece.remove_prefix(std::min(piece.find_first_not_of('0'), piece.size() - 1));
  return piece;
}

}  // namespace

std::size_t count_host_list(std::string_view list) {
  std::size_t names = 0;
  in_context("the host list " + quote(list), [&] {
    for_each_pattern(list,
                     [&names](const NamePattern& pattern) { check_names(names += count_names(pattern)); });
    if (names == 0) {
      throw InputError("it is empty");
    }
  });
  return names;
}

std::vector<std::string> expand_host_list(std::string_view list) {
  std::vector<std::string> names;
  names.reserve(count_host_list(list));
  for_each_pattern(list, [&names](const NamePattern& pattern) { expand(pattern, "", names); });
  return names;
}

bool natural_less(std::string_view a, std::string_view b) {
  std::string_view left = a;
  std::string_view right = b;
  while (!left.empty() && !right.empty()) {
    const std::string_view x = take_piece(left);
    const std::string_view y = take_piece(right);
    if (x != y) {
      const bool numbers =
          digits.find(x[0]) != std::string_view::npos && digits.find(y[0]) != std::string_view::npos;
      return numbers && x.size() != y.size() ? x.size() < y.size() : x < y;
    }
  }
  return left.size() != right.size() ? left.empty() : a < b;
}

}  // namespace hopcast
