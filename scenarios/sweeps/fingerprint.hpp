#pragma once

#include <map>
#include <string>

#include "scenarios/format/scenario_set.hpp"

namespace hopcast {

/// A checksum for each key, each swept key and the sweep's order. A file counts by its contents, so the
/// scenario's folder may move. An algorithm of the user's own counts by its summary.
using Fingerprint = std::map<std::string, std::uint32_t>;

Fingerprint fingerprint_of(const ScenarioSet& scenarios);

/// The name of a part in which two fingerprints differ; empty if they are equal.
std::string difference(const Fingerprint& one, const Fingerprint& other);

}  // namespace hopcast
