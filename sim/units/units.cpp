#include "sim/units/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>

#include "sim/units/error.hpp"
#include "sim/units/terminal.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

struct Unit {
  std::string_view name;
  std::int64_t scale;
};

constexpr std::int64_t second = 1'000'000'000'000;
constexpr auto written_times =
    std::to_array<Unit>({{"ps", 1}, {"ns", 1'000}, {"us", 1'000'000}, {"ms", 1'000'000'000}, {"s", second}});
// The micro sign and the Greek letter mu look alike and are different characters.
constexpr auto other_times = std::to_array<Unit>({{"\u00b5s", 1'000'000},
                                                  {"\u03bcs", 1'000'000},
                                                  {"nsec", 1'000},
                                                  {"usec", 1'000'000},
                                                  {"msec", 1'000'000'000},
                                                  {"sec", second},
                                                  {"min", 60 * second},
                                                  {"h", 3600 * second}});
constexpr auto binary_sizes = std::to_array<Unit>({{"B", 1},
                                                   {"KiB", 1LL << 10},
                                                   {"MiB", 1LL << 20},
                                                   {"GiB", 1LL << 30},
                                                   {"TiB", 1LL << 40},
                                                   {"PiB", 1LL << 50}});
constexpr auto decimal_sizes = std::to_array<Unit>({{"B", 1},
                                                    {"KB", 1'000},
                                                    {"MB", 1'000'000},
                                                    {"GB", 1'000'000'000},
                                                    {"TB", 1'000'000'000'000},
                                                    {"PB", 1'000'000'000'000'000}});

[[noreturn]] void refuse(std::string_view text, std::string_view reason) {
  throw InputError(fmt::format("{} {}", quote(text), reason));
}

std::optional<std::int64_t> find_scale(std::span<const Unit> units, std::string_view name) {
  const std::string lower = lower_case(name);
  const auto unit = std::ranges::find(units, lower, [](const Unit& u) { return lower_case(u.name); });
  return unit == units.end() ? std::nullopt : std::optional(unit->scale);
}

std::optional<std::int64_t> time_scale(std::string_view name) {
  const auto scale = find_scale(written_times, name);
  return scale ? scale : find_scale(other_times, name);
}

/// "K", "Ki" or nothing, as the start of a unit of bits or bytes.
std::optional<std::int64_t> prefix_scale(std::string_view prefix) {
  const std::string unit = std::string(prefix) + "B";
  const auto scale = find_scale(decimal_sizes, unit);
  return scale ? scale : find_scale(binary_sizes, unit);
}

bool remove_suffix(std::string_view& text, std::initializer_list<std::string_view> suffixes) {
  const std::string lower = lower_case(text);
  const auto* suffix = std::ranges::find_if(suffixes, [&](std::string_view s) { return lower.ends_with(s); });
  text.remove_suffix(suffix == suffixes.end() ? 0 : suffix->size());
  return suffix != suffixes.end();
}

/// Rewrites a decimal comma as a point, and drops commas that can only separate thousands.
void resolve_commas(std::string& digits, std::string_view text) {
  const std::size_t first = digits.find(',');
  if (first == std::string::npos) {
    return;
  }
  const std::size_t end = std::min(digits.find_first_not_of("0123456789,"), digits.size());
  bool grouped = first >= 1 && first <= 3 && digits[0] != '0' && end > first && (end - first) % 4 == 0;
  for (std::size_t i = first; grouped && i < end; ++i) {
    grouped = (digits[i] == ',') == ((i - first) % 4 == 0);
  }
  const bool alone = std::ranges::count(digits, ',') == 1 && digits.find('.') == std::string::npos;
  if (alone && !grouped) {
    digits[first] = '.';
  } else if (grouped && !alone) {
    std::erase(digits, ',');
  } else {
    refuse(text,
           "is ambiguous: a comma may mark decimals or thousands; use a point for decimals and no comma");
  }
}

struct Reading {
  long double value;  // 64 significant bits, so that every count of picoseconds is exact
  std::string unit;
  /// The digits after the point, as a number of their own. It is 0 if there is an exponent.
  long double fraction = 0;
};

Reading read(std::string_view text) {
  std::string rest(trim(as_displayed(std::string(text))));
  if (rest.starts_with('-') || rest.starts_with("\u2212")) {
    refuse(text, "is negative");
  }
  rest.erase(0, rest.starts_with('+') ? 1 : 0);
  if (rest.find_first_of("0123456789.") != 0) {
    refuse(text, "does not start with a number");
  }
  std::erase(rest, '_');
  resolve_commas(rest, text);
  long double value = 0;
  const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), value);
  if (error != std::errc() || value > 1e30L) {
    refuse(text, error == std::errc::invalid_argument ? "does not start with a number" : "is out of range");
  }
  std::string unit(end);
  std::erase(unit, ' ');
  const std::string_view number(rest.data(), end);
  long double fraction = 0;
  if (const std::size_t point = number.find('.');
      point < number.size() && number.find_first_of("eE") == std::string::npos) {
    std::from_chars(number.data() + point, end, fraction);
  }
  return {value, unit, fraction};
}

std::int64_t rounded(long double value, std::string_view text, std::string_view limit) {
  if (std::round(value) >= 0x1p63L) {
    refuse(text, fmt::format("is too large: the limit is {}", limit));
  }
  return std::llround(value);
}

Rate cost_per_byte(long double picoseconds, std::string_view text) {
  if (picoseconds > 1e22L) {  // as slow as the least bandwidth
    refuse(text, "carries nothing; a byte must take less time");
  }
  return Rate::from_picoseconds_per_byte(static_cast<double>(picoseconds));
}

bool is_whole(long double value) { return std::abs(value - std::round(value)) <= value * 0x1p-62L; }

/// The largest of `units` that `value` reaches.
const Unit& fitting_unit(std::span<const Unit> units, double value) {
  const auto above = std::ranges::find_if(
      units.subspan(1), [value](const Unit& unit) { return value < static_cast<double>(unit.scale); });
  return *std::prev(above);
}

std::string four_figures(double value, std::span<const Unit> units) {
  const Unit& unit = fitting_unit(units, value * 1.00005);  // 999.96 rounds up into the next unit
  const double scaled = value / static_cast<double>(unit.scale);
  const int decimals = 3 - static_cast<int>(std::log10(std::clamp(scaled * 1.00005, 1.0, 1000.0)));
  return fmt::format("{:.{}f} {}", scaled, decimals, unit.name);
}

}  // namespace

Time parse_time(std::string_view text) {
  const auto [value, unit, fraction] = read(text);
  if (unit.empty() && value != 0) {
    refuse(text, "has no unit; a time needs one of ps, ns, us, ms, s, min or h");
  }
  const auto scale = unit.empty() ? 1 : time_scale(unit);
  if (!scale) {
    refuse(text, "is not a time; its unit must be one of ps, ns, us, ms, s, min or h");
  }
  // Scaled as one number, a time above 53 days could be a picosecond off.
  const long double whole = fraction > 0 ? std::round(value - fraction) : value;
  const Time time(rounded(whole * *scale + fraction * *scale, text, "106 days"));
  if (time == Time() && value != 0) {
    refuse(text, "is shorter than the clock's step of 1ps");
  }
  return time;
}

Bytes parse_size(std::string_view text) {
  const auto [value, unit, fraction] = read(text);
  std::string_view prefix = unit;
  const bool names_bytes = remove_suffix(prefix, {"bytes", "byte", "b"});
  const auto scale = prefix_scale(!names_bytes && prefix.size() == 1 ? std::string(prefix) + "i" : prefix);
  if (!scale) {
    refuse(text, "is not a size; write bytes, or a unit such as KB (1000), KiB or K (1024), MiB or GiB");
  }
  const std::int64_t bytes = rounded(value * *scale, text, "8 EiB");
  if (!is_whole(value * *scale)) {
    refuse(text, "is not a whole number of bytes");
  }
  return Bytes(bytes);
}

Rate parse_rate(std::string_view text) {
  const auto [value, whole_unit, fraction] = read(text);
  std::string_view unit = whole_unit;
  if (unit.empty() && value == 0) {
    return {};
  }
  if (remove_suffix(unit, {"/byte", "/b"})) {
    if (const auto scale = time_scale(unit)) {
      return cost_per_byte(value * *scale, text);
    }
  } else if (remove_suffix(unit, {"/sec", "/s", "ps"})) {
    if (whole_unit.ends_with("B/S") || whole_unit.ends_with("BPS") ||
        (unit.ends_with('b') && unit.size() > 1 && unit == lower_case(unit) && unit != "kb" &&
         !whole_unit.ends_with("bps"))) {
      refuse(text, "may mean bits or bytes; write Gb/s or Gbit/s for bits, and GB/s for bytes");
    }
    const bool bits = unit.ends_with('b') ? remove_suffix(unit, {"b"}) : remove_suffix(unit, {"bits", "bit"});
    const auto scale =
        bits || remove_suffix(unit, {"bytes", "byte", "b"}) ? prefix_scale(unit) : std::nullopt;
    if (scale && value < 1e-9L) {
      refuse(text, "carries nothing; a bandwidth must be above zero");
    }
    if (scale) {
      return Rate::from_picoseconds_per_byte(static_cast<double>((bits ? 8e12L : 1e12L) / (value * *scale)));
    }
  }
  refuse(text, fmt::format("{}; write a bandwidth such as 100Gb/s or 12.5GB/s, or a cost such as 0.08ns/B",
                           whole_unit.empty() ? "has no unit" : "is not a rate"));
}

std::int64_t parse_count(std::string_view text) {
  const auto [value, unit, fraction] = read(text);
  if (!unit.empty() || !is_whole(value)) {
    refuse(text, "is not a whole number");
  }
  return rounded(value, text, "2^63 - 1");
}

double parse_number(std::string_view text) {
  const auto [value, unit, fraction] = read(text);
  if (!unit.empty() && unit != "%") {
    refuse(text, "is not a plain number");
  }
  return static_cast<double>(unit.empty() ? value : value / 100);
}

bool parse_flag(std::string_view text) {
  const std::string word = lower_case(trim(text));
  if (word == "true" || word == "yes" || word == "on" || word == "1") {
    return true;
  }
  if (word == "false" || word == "no" || word == "off" || word == "0") {
    return false;
  }
  throw InputError(fmt::format("{} is neither true nor false", quote(text)));
}

std::string to_string(Time time) {
  const Unit& unit = fitting_unit(written_times, static_cast<double>(time.count()));
  // Adding the scale keeps the fraction's leading zeros behind a 1.
  std::string fraction = std::to_string(unit.scale + time.count() % unit.scale).substr(1);
  fraction.erase(fraction.find_last_not_of('0') + 1);
  return fmt::format("{}{}{}{}", time.count() / unit.scale, fraction.empty() ? "" : ".", fraction, unit.name);
}

std::string to_string(Bytes size) {
  const Unit* best = binary_sizes.data();
  for (const Unit& unit : binary_sizes) {
    best = size.count() >= unit.scale && size.count() % unit.scale == 0 ? &unit : best;
  }
  return fmt::format("{}{}", size.count() / best->scale, best->name);
}

std::string to_string(Rate rate) {
  const double cost = rate.picoseconds_per_byte();
  std::string shortest = fmt::format("{}ps/B", cost);
  if (cost > 1e-9 && cost < 1e18) {
    for (const std::string& form :
         {fmt::format("{:.9g}ns/B", cost / 1e3), fmt::format("{:.9g}GB/s", 1e3 / cost),
          fmt::format("{:.9g}Gb/s", 8e3 / cost)}) {
      // A round bandwidth reads better than a cost of about the same length.
      shortest = form.size() <= shortest.size() + 1 && parse_rate(form) == rate ? form : shortest;
    }
  }
  return shortest;
}

std::string readable_time(double microseconds) {
  return microseconds == 0 ? "0 us" : four_figures(microseconds * 1e6, written_times);
}

std::string readable_size(Bytes size) {
  const auto bytes = static_cast<double>(size.count());
  const Unit& unit = fitting_unit(binary_sizes, bytes);
  return fmt::format("{:.4g} {}", bytes / static_cast<double>(unit.scale), unit.name);
}

std::string readable_bandwidth(double bytes_per_second) {
  return four_figures(bytes_per_second, decimal_sizes) + "/s";
}

}  // namespace hopcast
