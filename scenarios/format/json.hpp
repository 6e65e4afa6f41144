#pragma once

#include <nlohmann/json_fwd.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace hopcast {

/// Keeps keys in the order written, which is the order of a sweep's columns.
using Json = nlohmann::ordered_json;

/// A key in lower case with underscores. LogGP's one-letter names keep their case, which tells o from O.
std::string canonical_key(std::string_view key);

/// Parses JSON with comments, and makes its keys canonical. Throws InputError, with `name` and the line, for
/// broken syntax, a duplicate key or deep nesting.
Json parse_json(std::string_view text, std::string_view name);

/// Parses JSON that Hopcast wrote, and leaves its keys as they are. Returns null for damaged text.
Json parse_saved_json(std::string_view text);

/// Reads an unsigned integer. Throws Json::exception for other numbers, which the library would truncate.
std::uint64_t saved_count(const Json& value);

/// A value from the command line: bare text, or JSON for a list, an object or null.
Json argument_json(std::string_view key, std::string_view text);

/// A string's contents, or any other value as JSON.
std::string plain_text(const Json& value);

/// Serialises `value`, replacing bytes that are not UTF-8, as a file's name may have.
std::string dump_json(const Json& value, int indent = -1);

}  // namespace hopcast
