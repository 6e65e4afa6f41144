#include "scenarios/traces/simgrid_line.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

/// The size in bytes for each of SimGrid's datatype codes, on Linux x86-64; 0 for an unused code.
constexpr auto type_sizes = std::to_array<int>(
    {8, 4,  1,  2, 8, 4, 1,  8,  1, 1, 2, 4,  8, 8,  16, 4, 1, 1, 2, 4,  8,  1, 2, 4,  8,  8, 16, 32, 8, 8,
     8, 16, 16, 8, 8, 8, 16, 16, 4, 4, 8, 16, 8, 16, 16, 4, 2, 4, 8, 16, 32, 1, 8, 16, 32, 0, 0,  1,  8, 8});

}  // namespace

SimgridLine::SimgridLine(std::string_view line) : words_(words_of(trim(line.substr(0, line.find('#'))))) {}

std::string_view SimgridLine::peek(std::size_t ahead) const {
  if (ahead >= left()) {
    throw InputError("the line ends too soon");
  }
  return words_[next_ + ahead];
}

void SimgridLine::skip(std::size_t count) {
  if (count > 0) {
    peek(count - 1);
  }
  next_ += count;
}

std::string_view SimgridLine::word() {
  skip(1);
  return words_[next_ - 1];
}

double SimgridLine::number() { return parse_number(word()); }

std::int64_t SimgridLine::whole() {
  const std::string_view text = word();
  return text.starts_with('-') ? -parse_count(text.substr(1)) : parse_count(text);
}

int SimgridLine::index() {
  return static_cast<int>(std::clamp<std::int64_t>(whole(), -1000, std::numeric_limits<int>::max()));
}

std::vector<std::int64_t> SimgridLine::counts(int ranks) {
  std::vector<std::int64_t> all(std::min<std::size_t>(ranks, left() + 1));
  std::ranges::generate(all, [this] { return parse_count(word()); });
  return all;
}

int SimgridLine::type() {
  const int code = index_or(usual_type);
  if (code < 0 || code >= std::ssize(type_sizes) || type_sizes.at(code) == 0) {
    throw InputError(
        fmt::format("the datatype {} is none of SimGrid's predefined ones, so its size is unknown", code));
  }
  return code;
}

int SimgridLine::type_or_derived() { return left() > 0 && peek(0) == "-1" ? index() : type(); }

std::int64_t SimgridLine::known_bytes(std::int64_t count, int type) {
  if (type == derived_code && count != 0) {
    throw InputError("the datatype -1 is a derived one, whose size SimGrid does not record");
  }
  return count == 0 ? 0 : bytes(count, type);
}

std::int64_t SimgridLine::bytes(std::int64_t count, int type) {
  return (Bytes(count) * type_sizes.at(type)).count();
}

}  // namespace hopcast
