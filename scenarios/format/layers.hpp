#pragma once

#include <filesystem>
#include <functional>

#include "scenarios/format/json.hpp"

namespace hopcast {

// A scenario is a stack of layers: the preset, the files it extends, its own file, --set, and a sweep point.

/// Lays `upper` over `lower`. Objects merge key by key, and anything else replaces. Besides:
///  - an object of another `type` replaces;
///  - a `loggp` that has L, o and g and G replaces, and a lesser one changes every size range below it.
void overlay(Json& lower, const Json& upper);

/// Lays one value at a path such as "machine.loggp[1].L". Throws InputError if an index has no item.
void overlay_at(Json& document, std::string_view path, const Json& value);

/// Makes each `file` in `value`, itself the value of `key`, relative to `folder`.
void rebase_paths(Json& value, std::string_view key, const std::filesystem::path& folder);
/// Replaces each `file` path in `value` with what `replace` returns for it.
void replace_paths(Json& value, std::string_view key,
                   const std::function<std::string(const std::string&)>& replace);

}  // namespace hopcast
