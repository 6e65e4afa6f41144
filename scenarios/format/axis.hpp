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
  /// Each value as the results print it.
  std::vector<Cell> labels;
  ValueType type = ValueType::text;
  /// Axes with the same group vary together.
  int group = 0;
  /// The folder that paths among the values are relative to.
  std::filesystem::path folder;
  /// The key is set, not swept. It names a list item, so it applies after the preset, which may add the list.
  bool is_setting = false;
};

/// `values` is a list, a range {"from", "to", "factor" or "step"}, its short form, or one value. `root`
/// declares the key; its variables are changed. Throws InputError.
Axis make_axis(const Parameter& root, const std::string& key, const Json& values,
               std::filesystem::path folder);

}  // namespace hopcast
