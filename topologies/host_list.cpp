#include "topologies/host_list.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/error.hpp"
#include "sim/text.hpp"

namespace hopcast {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view separators = ", \t\r\n";
constexpr std::size_t longest_name = 255;

void check_count(std::size_t names) {
  if (names > most_listed_names) {
    throw InputError(fmt::format("it has more than {} names", most_listed_names));
  }
}

/// What stands between brackets. A range is as wide as its first number.
std::vector<std::string> expand_ranges(std::string_view ranges) {
  std::vector<std::string> numbers;
  for (const std::string_view piece : split(ranges, ',')) {
    const std::string_view low = trim(piece.substr(0, piece.find('-')));
    const std::string_view high =
        piece.find('-') == std::string_view::npos ? low : trim(piece.substr(piece.find('-') + 1));
    if (!is_digits(low, 18) || !is_digits(high, 18) ||
        std::stoll(std::string(low)) > std::stoll(std::string(high))) {
      throw InputError(fmt::format("{} is not a number or a rising range", quote(piece)));
    }
    const std::int64_t first = std::stoll(std::string(low));
    const std::int64_t last = std::stoll(std::string(high));
    check_count(numbers.size() + (last - first + 1));
    for (std::int64_t number = first; number <= last; ++number) {
      numbers.push_back(fmt::format("{:0{}}", number, low.size()));
    }
  }
  return numbers;
}

/// Expands the pattern at the start of `rest`, and removes it.
std::vector<std::string> take_pattern(std::string_view& rest) {
  std::vector<std::string> names{""};
  while (!rest.empty() && separators.find(rest.front()) == std::string_view::npos) {
    const bool bracket = rest.front() == '[';
    const std::size_t end =
        bracket ? rest.find(']') : std::min(rest.find_first_of("[], \t\r\n"), rest.size());
    if (end == std::string_view::npos || end == 0) {
      throw InputError("its brackets do not match");
    }
    const std::vector<std::string> endings =
        bracket ? expand_ranges(rest.substr(1, end - 1)) : std::vector{std::string(rest.substr(0, end))};
    rest.remove_prefix(end + (bracket ? 1 : 0));
    check_count(names.size() * endings.size());
    if (names.back().size() + endings.back().size() > longest_name) {
      throw InputError(fmt::format("a name is longer than {} characters", longest_name));
    }
    std::vector<std::string> longer;
    for (const std::string& name : names) {
      std::ranges::transform(endings, std::back_inserter(longer),
                             [&](const std::string& ending) { return name + ending; });
    }
    names = std::move(longer);
  }
  return names;
}

/// Removes a number without its leading zeros, or else one character.
std::string_view take_piece(std::string_view& text) {
  std::string_view piece = text.substr(0, std::max<std::size_t>(text.find_first_not_of(digits), 1));
  text.remove_prefix(piece.size());
  piece.remove_prefix(std::min(piece.find_first_not_of('0'), piece.size() - 1));
  return piece;
}

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list) {
  return in_context("the host list " + quote(list), [&] {
    std::vector<std::string> names;
    for (std::string_view rest = list; rest.find_first_not_of(separators) != std::string_view::npos;) {
      rest.remove_prefix(rest.find_first_not_of(separators));
      std::ranges::move(take_pattern(rest), std::back_inserter(names));
      check_count(names.size());
    }
    if (names.empty()) {
      throw InputError("it is empty");
    }
    return names;
  });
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
