#pragma once

#include <nlohmann/json.hpp>

#include <array>
#include <filesystem>
#include <span>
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
  /// The values are named layers, and `chosen` has the part of each that no calibration wrote.
  bool is_layers = false;
  std::vector<Json> chosen;
};

/// A block of named layers.
struct NamedLayers {
  const char* key;
  /// The swept key whose values are the names.
  const char* column;
  /// Where a layer's keys belong if no scenario has them at its top.
  const char* section;
};
inline constexpr std::array<NamedLayers, 2> named_layers{
    {{"designs", "design", "machine"}, {"workloads", "workload", "workload"}}};

/// Finds a named layer among an axis's labels. Throws InputError.
std::size_t index_of_name(std::span<const Cell> labels, std::string_view name, std::string_view column);

/// `values` is a list, a range {"from", "to", "factor" or "step"}, its short form, or one value. `root`
/// declares the key; its variables are changed. Throws InputError.
Axis make_axis(const Parameter& root, const std::string& key, const Json& values,
               std::filesystem::path folder);

}  // namespace hopcast
