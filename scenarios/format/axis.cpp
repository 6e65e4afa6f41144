#include "scenarios/format/axis.hpp"

#include <cmath>

#include "scenarios/format/binding.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

bool is_cost(std::string_view rate) { return lower_case(rate).find("/b") != std::string::npos; }

/// Converts between the text of a range's values and the numbers that the range steps through.
struct Scale {
  ValueType type;
  bool by_cost;  // a rate written in ns/B rises in cost, and one in GB/s in bandwidth

  bool whole() const { return type != ValueType::number && type != ValueType::rate; }

  long double read(std::string_view text) const {
    switch (type) {
      case ValueType::count:
        return static_cast<long double>(parse_count(text));
      case ValueType::number:
        return parse_number(text);
      case ValueType::size:
        return static_cast<long double>(parse_size(text).count());
      case ValueType::time:
        return static_cast<long double>(parse_time(text).count());
      case ValueType::rate:
        return by_cost ? parse_rate(text).picoseconds_per_byte() : parse_rate(text).bytes_per_second();
      default:
        throw InputError("this key is not a number, so it takes a list and no range");
    }
  }

  std::string write(long double x) const {
    switch (type) {
      case ValueType::size:
        return to_string(Bytes(std::llround(x)));
      case ValueType::time:
        return to_string(Time(std::llround(x)));
      case ValueType::count:
        return std::to_string(std::llround(x));
      case ValueType::rate:
        return fmt::format("{:.12g}{}", static_cast<double>(x), by_cost ? "ps/B" : "B/s");
      default:
        return fmt::format("{:.12g}", static_cast<double>(x));
    }
  }
};

struct Range {
  std::string from;
  std::string to;
  std::optional<double> factor;
  std::optional<std::string> step;
};

Range read_range(const Json& json) {
  Range range;
  const auto members = [&]() -> Parameters {
    return {value("from", range.from, "").required(), value("to", range.to, "").required(),
            value("factor", range.factor, ""), value("step", range.step, "")};
  };
  read_parameter(section("", "", members), json);
  if (range.factor.has_value() == range.step.has_value()) {
    throw InputError(R"(a range takes either "factor" or "step")");
  }
  return range;
}

/// FROM:TO:STEP, or FROM:TO:xFACTOR.
Range read_short_range(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  if (parts.size() != 3) {
    throw InputError(
        fmt::format("a range is FROM:TO:STEP or FROM:TO:xFACTOR, such as 8B:1MiB:x2, not {}", quote(text)));
  }
  Range range{std::string(parts[0]), std::string(parts[1])};
  if (const std::string_view last = trim(parts[2]); last.find_first_of("xX*") == 0) {
    range.factor = parse_number(last.substr(1));
  } else {
    range.step = last;
  }
  return range;
}

std::vector<Json> expand(const Range& range, ValueType type) {
  const Scale scale{type, is_cost(range.from)};
  const long double from = scale.read(range.from);
  const long double to = scale.read(range.to);
  const long double step = range.step ? scale.read(*range.step) : 0;
  if (!(from <= to)) {
    throw InputError(R"("from" is above "to")");
  }
  if (range.factor ? *range.factor <= 1 || from == 0 : step == 0) {
    throw InputError(
        R"(the range never rises: a "step" must be above 0, and a "factor" above 1 with "from" above 0)");
  }
  const long double steps = range.factor ? std::log(to / from) / std::log(*range.factor) : (to - from) / step;
  if (!(steps < most_sweep_points)) {
    throw InputError(fmt::format("the range has more than {} values", most_sweep_points));
  }
  std::vector<Json> values;
  const long double end =
      scale.whole() ? to + 0.25L : to * (1 + 1e-12L);  // rounding must not lose the last value
  for (int i = 0; i <= static_cast<int>(steps) + 1; ++i) {
    const long double x = range.factor ? from * std::pow<long double>(*range.factor, i) : from + i * step;
    if (x <= end && (values.empty() || plain_text(values.back()) != scale.write(x))) {
      values.emplace_back(scale.write(x));
    }
  }
  return values;
}

/// Prints all bandwidths in Gb/s and all costs in ns/B, so that a column keeps one unit.
std::string rate_label(const std::string& text) {
  const Rate rate = parse_rate(text);
  return is_cost(text) || rate.unlimited() ? fmt::format("{:.12g}ns/B", rate.picoseconds_per_byte() / 1e3)
                                           : fmt::format("{:.12g}Gb/s", 8e3 / rate.picoseconds_per_byte());
}

Cell label(const Parameter::Value& shape, const std::string& text) {
  switch (shape.type) {
    case ValueType::count:
      return {parse_count(text)};
    case ValueType::number:
      return {parse_number(text)};
    case ValueType::flag:
      return {parse_flag(text)};
    case ValueType::size:
      return size_cell(parse_size(text));
    case ValueType::time:
      return {to_string(parse_time(text))};
    case ValueType::rate:
      return {rate_label(text)};
    default:
      const auto named =
          std::ranges::find_if(shape.choices, [&](const Choice& c) { return same_name(c.name, text); });
      return {named == shape.choices.end() ? text : named->name};
  }
}

}  // namespace

Axis make_axis(const Parameter& root, const std::string& key, const Json& values,
               std::filesystem::path folder) {
  Parameter::Value shape{.type = ValueType::text};
  bool scalar = false;
  visit_key(root, key, [&](const Parameter& parameter) {
    if (const auto* declared = std::get_if<Parameter::Value>(&parameter.shape)) {
      scalar = true;
      shape.type = declared->type;
      shape.choices.insert(shape.choices.end(), declared->choices.begin(), declared->choices.end());
    }
  });

  Axis axis{.key = key, .type = shape.type, .folder = std::move(folder)};
  const auto add = [&](const Json& item) {
    if (item.is_object() && scalar) {
      std::ranges::move(expand(read_range(item), shape.type), std::back_inserter(axis.values));
    } else if (item.is_string() && traits_of(shape.type).takes_range &&
               plain_text(item).find(':') != std::string::npos) {
      std::ranges::move(expand(read_short_range(plain_text(item)), shape.type),
                        std::back_inserter(axis.values));
    } else {
      axis.values.push_back(item);
    }
    if (axis.values.size() > most_sweep_points) {
      throw InputError(fmt::format("the list has more than {} values", most_sweep_points));
    }
  };
  in_context(key, [&] {
    if (values.is_array()) {
      std::ranges::for_each(values, add);
    } else {
      add(values);
    }
    if (axis.values.empty()) {
      throw InputError("the list is empty");
    }
    for (const Json& item : axis.values) {
      axis.labels.push_back(item.is_null() || item.is_structured() ? Cell{plain_text(item)}
                                                                   : label(shape, plain_text(item)));
    }
  });
  return axis;
}

}  // namespace hopcast
