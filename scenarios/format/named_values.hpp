#pragma once

#include <optional>
#include <string>

#include "scenarios/format/json.hpp"

namespace hopcast {

// A workload's `parameters` give names to values, and "$name" stands for one anywhere in that workload.

/// The name in a key such as "workload.parameters.size", or "" for "workload.parameters" itself.
std::optional<std::string> named_value_at(std::string_view key);
/// The key of the first place where a document's workload uses the name.
std::optional<std::string> first_use_of(const std::string& name, const Json& document);
/// Replaces the names in the workloads of a document by their values. Throws InputError for a name that is
/// unknown or unused.
void fill_in_named_values(Json& document);

}  // namespace hopcast
