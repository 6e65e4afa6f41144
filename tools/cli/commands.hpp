#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "scenarios/sweeps/run.hpp"
#include "tools/cli/timeline_file.hpp"
#include "tools/report/table.hpp"

namespace hopcast {

enum class ExitStatus : std::uint8_t { done, not_verified, bad_input, deadlock };

/// What a command has to say: `text` for standard output, and `notes` for standard error.
struct CommandOutput {
  std::string text;
  std::vector<std::string> notes;
  /// What the command makes for -o, where `text` is only a report on it.
  std::string product;
  /// The threshold that was missed, or the points that failed.
  std::string failure;
  /// With a failure.
  ExitStatus status = ExitStatus::not_verified;
  /// Then it replaces no file.
  bool has_only_errors = false;
  /// The data for `report_page`.
  std::string report;

  /// Each once, in order.
  std::vector<std::string> distinct_notes() const;
};

/// Writes each part where it belongs. `output` and `report` name files, or are empty.
void deliver(const CommandOutput& reply, const std::string& output, const std::string& report,
             std::ostream& out, std::ostream& err);

CommandOutput explain_command(const ScenarioSet& scenarios, int threads, const TimelineOptions& timeline,
                              Format format);
CommandOutput check_command(const ScenarioSet& scenarios, bool verifies, Format format);
/// A scenario, or one made around a topology file.
ScenarioSet load_fabric(const std::filesystem::path& file);
CommandOutput topology_command(const ScenarioSet& scenarios, Format format);
/// `topic` is a key with choices, a short name for one, "algorithms", a preset's name, or empty for all.
CommandOutput list_command(const std::string& topic, Format format);
/// As a table, this is docs/reference.md.
CommandOutput schema_command(Format format);

}  // namespace hopcast
