#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "sim/units/quantities.hpp"

namespace hopcast {

// Each parser takes what people type ("1.5 µs", "4K", "1e6", "1,048,576"). It throws InputError, quoting the
// text, where that is negative, too large or ambiguous.

/// A time needs a unit, from ps to h, unless it is zero.
Time parse_time(std::string_view text);
/// A bare number is bytes. KB is 1000; KiB and K are 1024.
Bytes parse_size(std::string_view text);
/// A bandwidth ("100Gb/s", "12.5GB/s") or a cost ("0.08ns/B").
Rate parse_rate(std::string_view text);
std::int64_t parse_count(std::string_view text);
/// A plain number or a percentage.
double parse_number(std::string_view text);
/// True, yes, on or 1, or their opposites.
bool parse_flag(std::string_view text);

// Exact forms, which the parsers read back to the same value: "1.25us", "64KiB", "100Gb/s".
std::string to_string(Time time);
std::string to_string(Bytes size);
std::string to_string(Rate rate);

// Rounded forms for people: "1.250 us", "1.5 MiB", "12.17 GB/s".
std::string readable_time(double microseconds);
std::string readable_size(Bytes size);
std::string readable_bandwidth(double bytes_per_second);

template <class T>
concept HasUnit = std::same_as<T, Time> || std::same_as<T, Bytes> || std::same_as<T, Rate>;

}  // namespace hopcast

template <hopcast::HasUnit T>
struct fmt::formatter<T> {
  constexpr auto parse(format_parse_context& context) { return context.begin(); }
  auto format(T value, format_context& context) const {
    return fmt::format_to(context.out(), "{}", hopcast::to_string(value));
  }
};
