#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "validation/comparison/setup.hpp"
#include "validation/readers/import.hpp"

namespace hopcast {

constexpr int study_version = 1;

/// Measurements to calibrate on, others to predict, and what is known of their machine.
struct Study {
  std::string name;
  Setup setup;
  std::vector<Source> calibrate;
  std::vector<Source> predict;
  /// Keys and their JSON values, in which the predicted machine differs from the calibrated one.
  std::vector<std::pair<std::string, std::string>> predict_on;

  /// Reads a study. Throws InputError, also if both lists hold the same measurements.
  static Study load(const std::filesystem::path& file);
  /// Paths in `text` are relative to `folder`.
  static Study parse(std::string_view text, const std::string& origin,
                     const std::filesystem::path& folder = {});
  /// Whether the path is a study (JSON, or a folder with a study.json) and not a benchmark's log.
  static bool is_at(const std::filesystem::path& path);
};

/// Sets one key of a study's entry, such as `nodes`, from text. Commas separate a list. Throws InputError.
void describe_source(Source& source, const std::string& key, std::string_view text);

}  // namespace hopcast
