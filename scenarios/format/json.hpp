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

/// For what Hopcast wrote, whose keys stay as they are. It gives null for text that is damaged.
Json parse_saved_json(std::string_view text);

/// Throws Json::exception for any other number, which the library's own conversion would mangle.
std::uint64_t saved_count(const Json& value);

/// A value from the command line: bare text, or JSON for a list, an object or null.
Json argument_json(std::string_view key, std::string_view text);

/// A string's contents, or any other value as JSON.
std::string plain_text(const Json& value);

/// Bytes that are not UTF-8, as in a file's name, are replaced.
std::string dump_json(const Json& value, int indent = -1);

}  // namespace hopcast
