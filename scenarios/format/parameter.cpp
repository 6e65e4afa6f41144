#include "scenarios/format/parameter.hpp"

#include <fmt/ranges.h>

#include "sim/units/text.hpp"

namespace hopcast {
namespace {

template <class T>
constexpr ValueType type_of = ValueType::count;
template <>
constexpr ValueType type_of<double> = ValueType::number;
template <>
constexpr ValueType type_of<bool> = ValueType::flag;
template <>
constexpr ValueType type_of<Bytes> = ValueType::size;
template <>
constexpr ValueType type_of<Time> = ValueType::time;
template <>
constexpr ValueType type_of<Rate> = ValueType::rate;
template <>
constexpr ValueType type_of<std::string> = ValueType::text;
template <>
constexpr ValueType type_of<std::filesystem::path> = ValueType::path;

/// A count comes back in 64 bits, so that it is checked before it is narrowed.
template <ValueType Type>
auto parse_as(std::string_view text) {
  if constexpr (Type == ValueType::count) {
    return parse_count(text);
  } else if constexpr (Type == ValueType::number) {
    return parse_number(text);
  } else if constexpr (Type == ValueType::flag) {
    return parse_flag(text);
  } else if constexpr (Type == ValueType::size) {
    return parse_size(text);
  } else if constexpr (Type == ValueType::time) {
    return parse_time(text);
  } else if constexpr (Type == ValueType::rate) {
    return parse_rate(text);
  } else {
    return std::string(text);
  }
}

template <class T>
std::string text_of(const T& value) {
  if constexpr (type_of<T> == ValueType::path) {
    return value.string();
  } else {
    return fmt::format("{}", value);
  }
}

template <class T>
T parse_within(std::string_view text, const std::optional<Limits<T>>& limits) {
  const auto parsed = parse_as<type_of<T>>(text);
  if constexpr (traits_of(type_of<T>).takes_limits) {
    if (limits && (parsed < limits->lowest || parsed > limits->highest)) {
      throw InputError(
          fmt::format("{} is outside the limits of {} to {}", quote(text), limits->lowest, limits->highest));
    }
  }
  return static_cast<T>(parsed);
}

/// The names are shared, since parameters are copied often and every point of a sweep declares them anew.
using Names = std::shared_ptr<const std::vector<std::string>>;

Names shared_names(const std::vector<Choice>& choices) {
  std::vector<std::string> names(choices.size());
  std::ranges::transform(choices, names.begin(), &Choice::name);
  return std::make_shared<const std::vector<std::string>>(std::move(names));
}

std::size_t index_of(const std::vector<std::string>& names, std::string_view text) {
  auto found = std::ranges::find(names, text);
  found = found != names.end()
              ? found
              : std::ranges::find_if(names, [&](const std::string& n) { return same_name(n, text); });
  if (found == names.end()) {
    throw InputError(fmt::format("{} is unknown; the nearest choice is \"{}\" (of {})", quote(text),
                                 nearest(lower_case(text), names), fmt::join(names, ", ")));
  }
  return found - names.begin();
}

}  // namespace

template <class Variable>
Parameter value(std::string name, Variable& variable, std::string help,
                std::optional<Limits<typename Unwrapped<Variable>::Type>> limits) {
  using T = typename Unwrapped<Variable>::Type;
  if constexpr (std::same_as<T, int>) {
    limits = limits.value_or(Limits<int>{0, std::numeric_limits<int>::max()});
  }
  Parameter::Value shape{
      .type = type_of<T>,
      .parse = [&variable, limits](std::string_view text) { variable = parse_within<T>(text, limits); },
      .show = [&variable]() -> std::optional<std::string> {
        if constexpr (std::same_as<Variable, T>) {
          return text_of(variable);
        } else {
          return variable ? std::optional(text_of(*variable)) : std::nullopt;
        }
      }};
  if (limits) {
    shape.lowest = text_of(limits->lowest);
    shape.highest = text_of(limits->highest);
  }
  return {std::move(name), std::move(help), std::move(shape)};
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define HOPCAST_VALUE_OF(T)                                                         \
  template Parameter value(std::string, T&, std::string, std::optional<Limits<T>>); \
  template Parameter value(std::string, std::optional<T>&, std::string, std::optional<Limits<T>>)
// NOLINTEND(bugprone-macro-parentheses)
HOPCAST_VALUE_OF(int);
HOPCAST_VALUE_OF(std::int64_t);
HOPCAST_VALUE_OF(double);
HOPCAST_VALUE_OF(bool);
HOPCAST_VALUE_OF(Bytes);
HOPCAST_VALUE_OF(Time);
HOPCAST_VALUE_OF(Rate);
HOPCAST_VALUE_OF(std::string);
HOPCAST_VALUE_OF(std::filesystem::path);

Parameter choice(std::string name, std::vector<Choice> choices, std::function<void(std::size_t)> set,
                 std::function<std::optional<std::size_t>()> get, std::string help) {
  const Names names = shared_names(choices);
  auto parse = [names, set = std::move(set)](std::string_view text) { set(index_of(*names, text)); };
  auto show = [names, get = std::move(get)] {
    const std::optional<std::size_t> index = get();
    return index ? std::optional((*names)[*index]) : std::nullopt;
  };
  return {std::move(name), std::move(help),
          Parameter::Value{ValueType::choice, std::move(parse), std::move(show), std::move(choices)}};
}

Parameter choice(std::string name, std::string& variable, const std::vector<Choice>& choices,
                 std::string help) {
  const Names names = shared_names(choices);
  auto parse = [&variable, names](std::string_view text) { variable = (*names)[index_of(*names, text)]; };
  auto show = [&variable, names] {
    return std::ranges::count(*names, variable) > 0 ? std::optional(variable) : std::nullopt;
  };
  return {std::move(name), std::move(help),
          Parameter::Value{ValueType::choice, std::move(parse), std::move(show), choices}};
}

Parameter section(std::string name, std::string help, std::function<Parameters()> members,
                  std::function<void(const Given&)> check) {
  return {std::move(name), std::move(help), Parameter::Section{std::move(members), std::move(check)}};
}

void for_each_variant(const Parameter::Section& section,
                      const std::function<void(const Choice*, const Parameters&)>& visit) {
  const Parameters members = section.members();
  if (!is_typed(members)) {
    visit(nullptr, members);
    return;
  }
  const auto& type = std::get<Parameter::Value>(members.front().shape);
  for (const Choice& variant : type.choices) {
    type.parse(variant.name);
    visit(&variant, section.members());
  }
}

}  // namespace hopcast
