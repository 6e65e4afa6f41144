#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "scenarios/format/json.hpp"
#include "scenarios/format/parameter.hpp"

namespace hopcast {

/// Where the values under some keys come from.
struct Provenance {
  std::vector<std::string> keys;
  /// "fitted", "published" or "assumed".
  std::string basis;
  std::string source;
};

/// A file of scenarios/presets, built into the library.
struct Preset {
  std::string name;
  std::string description;
  /// The lowest layer of a scenario.
  std::shared_ptr<const Json> values;
  std::vector<Provenance> provenance;
  /// For each key whose values are another preset's, that preset.
  std::map<std::string, std::string> lenders;

  /// "assumed" or "borrowed from NAME"; empty if the key's value is fitted, published or absent.
  std::string doubt_about(const std::string& key) const;
};

std::span<const Preset> presets();

Parameter declare_preset(std::string& name);

/// A scenario laid over the preset that it names, if it names one.
Json with_preset(const Json& given);

}  // namespace hopcast
