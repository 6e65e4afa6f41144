#pragma once

#include <span>

#include "scenarios/format/json.hpp"
#include "scenarios/format/parameter.hpp"

namespace hopcast {

/// Sets the bound variables from `json`, where null means the default. Throws InputError with the key's path.
void read_parameter(const Parameter& parameter, const Json& json);

/// The bound variables' current values, as JSON that `read_parameter` reads back unchanged.
Json write_parameter(const Parameter& parameter);

/// A value's canonical text as JSON: a count or a flag without quotes.
Json typed_json(ValueType type, const std::string& text);

/// The steps of a path such as "machine.loggp[1].L", with an index as a step of digits.
std::vector<std::string> split_path(std::string_view path);
bool is_index(std::string_view step);
std::string join_path(std::string_view path, std::string_view key);

/// Visits each declaration of the key at `path`: a key that several types share has several.
/// It changes the bound variables. Throws InputError, naming the nearest key, if there is none.
void visit_key(const Parameter& root, std::string_view path,
               const std::function<void(const Parameter&)>& visit);

[[noreturn]] void refuse_unknown_key(const std::string& path, const std::string& key,
                                     std::span<const std::string> valid);

}  // namespace hopcast
