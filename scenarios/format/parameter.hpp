#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sim/units/error.hpp"
#include "sim/units/units.hpp"

namespace hopcast {

enum class ValueType : std::uint8_t { count, number, size, time, rate, flag, choice, text, path };

struct ValueTraits {
  const char* name;          ///< As the reference of keys prints it
  bool takes_range = false;  ///< A sweep may give a range in place of a list
  bool takes_limits = false;
  bool is_unquoted = false;  ///< JSON holds it as a number or a boolean
  bool needs_unit = false;
};

constexpr ValueTraits traits_of(ValueType type) {
  constexpr auto by_type = std::to_array<ValueTraits>({
      {.name = "count", .takes_range = true, .takes_limits = true, .is_unquoted = true},
      {.name = "number", .takes_range = true, .takes_limits = true, .is_unquoted = true},
      {.name = "size", .takes_range = true, .takes_limits = true},
      {.name = "time", .takes_range = true, .takes_limits = true, .needs_unit = true},
      {.name = "rate", .takes_range = true, .needs_unit = true},
      {.name = "true or false", .is_unquoted = true},
      {.name = "choice"},
      {.name = "text"},
      {.name = "path"},
  });
  return by_type.at(static_cast<std::size_t>(type));
}

struct Choice {
  std::string name;
  std::string help;
};

struct Parameter;
using Parameters = std::vector<Parameter>;

/// Tells a section's check whether the scenario gave one of its keys.
using Given = std::function<bool(std::string_view key)>;

/// A key of the scenario format, bound to the variable that it sets, whose initial value is its default.
/// Parsing, checking, printing, the schema and the reference are all walks over a tree of these.
struct Parameter {
  struct Value {
    ValueType type;
    std::function<void(std::string_view)> parse;
    /// Prints the variable, or returns nothing if it is unset.
    std::function<std::optional<std::string>()> show;
    std::vector<Choice> choices;
    /// The inclusive limits; empty if only those of the type apply.
    std::string lowest;
    std::string highest;
  };
  struct Section {
    /// Lists the keys. If the first is `type`, the rest depend on it, so this is called again once it is set.
    std::function<Parameters()> members;
    /// Checks rules that span several members. Throws InputError.
    std::function<void(const Given&)> check;
    /// False for an optional section that is absent.
    std::function<bool()> present;
    /// A bare value stands for an object with that `type`.
    bool takes_bare_type = false;
  };
  /// A list. A scenario may write a list of one item as just that item.
  struct List {
    /// Returns the item at an index, and grows the list to hold it.
    std::function<Parameter(std::size_t)> item;
    std::function<std::size_t()> size;
    std::function<void()> check;
    /// If this is not null, a bare value sets it instead of being read as an item.
    std::shared_ptr<const Parameter> count;
  };

  std::string name;
  std::string help;
  std::variant<Value, Section, List> shape;
  bool is_required = false;
  /// The parameter has the same keys as another, so the reference does not list them again.
  bool repeats_keys = false;

  /// For a recursive parameter, the name under which the schema defines it once.
  std::string definition;

  /// Its default depends on its section's `type`, so the reference gives none.
  bool is_default_by_type = false;

  Parameter defined_as(std::string label) && {
    definition = std::move(label);
    return std::move(*this);
  }
  /// Lets a list be given as a count instead.
  Parameter or_count(Parameter count) && {
    std::get<List>(shape).count = std::make_shared<Parameter>(std::move(count));
    return std::move(*this);
  }
  Parameter repeating() && {
    repeats_keys = true;
    return std::move(*this);
  }
  Parameter required() && {
    is_required = true;
    return std::move(*this);
  }
};

/// Whether a section's members depend on its `type`.
inline bool is_typed(const Parameters& members) { return !members.empty() && members.front().name == "type"; }

/// Visits a section's members once for each of its types, or once if it has none. Sets the bound variables.
void for_each_variant(const Parameter::Section& section,
                      const std::function<void(const Choice* type, const Parameters& members)>& visit);

template <class T>
struct Limits {
  T lowest;
  T highest;
};

template <class T>
struct Unwrapped {
  using Type = T;
};
template <class T>
struct Unwrapped<std::optional<T>> {
  using Type = T;
};

// Each builder below binds to `variable`, or to a std::optional of it, which must outlive the parameter.

/// Instantiated for int, std::int64_t, double, bool, Bytes, Time, Rate, std::string and filesystem::path.
template <class Variable>
Parameter value(std::string name, Variable& variable, std::string help,
                std::optional<Limits<typename Unwrapped<Variable>::Type>> limits = {});

/// Gives `set` the index of the choice. Letter case, hyphens and underscores do not matter.
Parameter choice(std::string name, std::vector<Choice> choices, std::function<void(std::size_t)> set,
                 std::function<std::optional<std::size_t>()> get, std::string help);

/// Stores the choice's name in `variable`, which stays empty if none is made.
Parameter choice(std::string name, std::string& variable, const std::vector<Choice>& choices,
                 std::string help);

/// The choices are in the order of the enumerators.
template <class Enum>
  requires std::is_enum_v<Enum>
Parameter choice(std::string name, Enum& variable, std::vector<Choice> choices, std::string help) {
  return choice(
      std::move(name), std::move(choices),
      [&variable](std::size_t index) { variable = static_cast<Enum>(index); },
      [&variable] { return std::optional(static_cast<std::size_t>(variable)); }, std::move(help));
}

template <class Enum>
  requires std::is_enum_v<Enum>
Parameter choice(std::string name, std::optional<Enum>& variable, std::vector<Choice> choices,
                 std::string help) {
  return choice(
      std::move(name), std::move(choices),
      [&variable](std::size_t index) { variable = static_cast<Enum>(index); },
      [&variable] { return variable ? std::optional(static_cast<std::size_t>(*variable)) : std::nullopt; },
      std::move(help));
}

Parameter section(std::string name, std::string help, std::function<Parameters()> members,
                  std::function<void(const Given&)> check = {});

/// A section that exists only if the scenario gives it.
template <class T>
Parameter optional_section(std::string name, std::optional<T>& variable, std::string help,
                           Parameters (*members)(T&)) {
  return {std::move(name), std::move(help),
          Parameter::Section{
              .members = [&variable, members] { return members(variable ? *variable : variable.emplace()); },
              .present = [&variable] { return variable.has_value(); }}};
}

/// `declare` makes the parameter of one item.
template <class T>
Parameter list(std::string name, std::vector<T>& items, std::string help,
               const std::type_identity_t<std::function<Parameter(T&)>>& declare,
               std::function<void()> check = {}) {
  const auto item = [&items, declare](std::size_t index) {
    items.resize(std::max(items.size(), index + 1));
    return declare(items[index]);
  };
  return {std::move(name), std::move(help),
          Parameter::List{item, [&items] { return items.size(); }, std::move(check)}};
}

}  // namespace hopcast
