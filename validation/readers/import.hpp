#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "validation/readers/measurement.hpp"

namespace hopcast {

constexpr Bytes longest_log_file = mebibytes(256);

/// A log, what the user knows of the job that wrote it, and which of its tables are wanted.
struct Source {
  std::filesystem::path file;
  std::optional<int> nodes;
  std::optional<int> ranks_per_node;
  RankMapping seating = RankMapping::block;

  /// Filters on what is imported; an empty one lets everything pass. Tables count from 1.
  std::vector<std::string> benchmarks;
  std::vector<int> ranks;
  std::vector<int> tables;
};

struct Imported {
  std::vector<Measurement> measurements;
  /// What was skipped or assumed.
  std::vector<std::string> notes;
};

/// Detects each file's tool. Throws InputError if a file has no measurement, or lacks what its Source omits.
Imported import_logs(std::span<const Source> sources);

}  // namespace hopcast
