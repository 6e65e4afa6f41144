#pragma once

#include <iosfwd>

#include "tools/cli/timeline_file.hpp"
#include "tools/report/output.hpp"

namespace hopcast {

struct RunOptions {
  int threads = 1;
  SweepOptions sweep;
  TimelineOptions timeline;
  bool makes_report = false;
  bool is_wide = false;
};

// The commands that are more than one call of the application library.

CommandOutput run_command(const ScenarioSet& scenarios, const RunOptions& options, Format format);
CommandOutput merge_command(const std::vector<std::string>& files, const RunOptions& options, Format format);
CommandOutput explain_command(const ScenarioSet& scenarios, int threads, const TimelineOptions& timeline,
                              Format format);
CommandOutput check_command(const ScenarioSet& scenarios, bool verifies, Format format);
CommandOutput topology_command(const ScenarioSet& scenarios, Format format);
/// `topic` is a key with choices, a short name for one, "algorithms", a preset's name, or empty for all.
CommandOutput list_command(const std::string& topic, Format format);
/// As a table, the schema is docs/reference.md.
CommandOutput schema_command(Format format);

/// Writes each part of a command's output where it belongs. `output` and `report` name files, or are empty.
void deliver(const CommandOutput& result, const std::string& output, const std::string& report,
             std::ostream& out, std::ostream& err);
/// Puts a flag in place of each argument that a message of the library names: "`nodes`" becomes "--nodes".
std::string with_flag_names(std::string message);

}  // namespace hopcast
