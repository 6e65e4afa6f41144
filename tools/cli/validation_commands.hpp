#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tools/cli/commands.hpp"
#include "validation/comparison/comparison.hpp"
#include "validation/comparison/study.hpp"
#include "validation/readers/import.hpp"

namespace hopcast {

/// The files and flags that import, calibrate and validate have in common.
struct LogOptions {
  std::vector<std::string> files;
  /// In place of the files.
  std::optional<Study> study;
  /// Holds for each of the files.
  Source source;
  std::string preset;
  std::vector<std::pair<std::string, std::string>> settings;
  Effort effort;

  bool describes_logs() const {
    return source.nodes || source.ranks_per_node || source.seating != RankMapping::block ||
           !source.benchmarks.empty() || !source.ranks.empty() || !source.tables.empty();
  }
};

struct ValidateOptions {
  /// A machine file or a preset, in place of a calibration.
  std::string against;
  /// If it is given, `against` is only its name.
  std::optional<Setup> machine;
  /// Beyond this, a point is called slower or faster than it should be.
  double tolerance = 0.25;
  std::optional<double> max_error;
  /// "median", "p90" or "worst"; empty for the usual one.
  std::string gate;
  /// A trace whose times stand in place of those of the scenario's.
  std::string measured;
};

CommandOutput import_command(const LogOptions& options, Format format);
/// The reply's product is the machine file.
CommandOutput calibrate_command(const LogOptions& options, Format format);
CommandOutput validate_command(const LogOptions& options, const ValidateOptions& own, Format format);

/// And not a study or a log.
bool is_scenario(const std::filesystem::path& file);
CommandOutput validate_trace_command(const ScenarioSet& scenario, const ValidateOptions& own, Format format);

}  // namespace hopcast
