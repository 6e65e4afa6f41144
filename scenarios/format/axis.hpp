#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>
#include <string>
#include <vector>

#include "scenarios/format/json.hpp"
#include "scenarios/format/parameter.hpp"
#include "scenarios/results/result.hpp"

namespace hopcast {

constexpr std::size_t most_sweep_points = 1'000'000;

/// One swept key and its values.
struct Axis {
  std::string key;
  std::vector<Json> values;
  /// Each value as it stands in the results.
  std::vector<Cell> labels;
  ValueType type = ValueType::text;
  /// Axes that share it vary together.
  int group = 0;
  /// What paths among the values are relative to.
  std::filesystem::path folder;
  /// Set and not swept. It names an item of a list, so it waits for the preset, which may bring that list.
  bool is_setting = false;
};

/// `values` is a list, a range {"from", "to", "factor" or "step"}, its short form, or one value. `root`
/// declares the key; its variables are changed. Throws InputError.
Axis make_axis(const Parameter& root, const std::string& key, const Json& values,
               std::filesystem::path folder);

}  // namespace hopcast
