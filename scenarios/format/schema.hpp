#pragma once

#include <string>
#include <vector>

#include "scenarios/format/parameter.hpp"

namespace hopcast {

/// One key of the scenario format, for people to read.
struct KeyReference {
  std::string key;
  /// The types of its section that have this key; empty if all do.
  std::vector<std::string> types;
  std::string value;
  std::string default_value;
  std::string help;
  std::vector<Choice> choices;
};

std::vector<KeyReference> scenario_reference();

/// JSON Schema (draft 7) for editors. It has the canonical spelling; the reader also takes other letter case.
std::string scenario_schema();

/// The keys that a scenario file may have at its top.
std::vector<std::string> top_keys();

}  // namespace hopcast
