#pragma once

#include "scenarios/sweeps/sweep.hpp"
#include "tools/cli/commands.hpp"

namespace hopcast {

struct RunOptions {
  int threads = 1;
  SweepOptions sweep;
  TimelineOptions timeline;
  bool makes_report = false;
};

/// The options with what a report needs, and with progress on a terminal. Throws InputError for a sweep that
/// is too long for a report.
SweepOptions settled(SweepOptions options, const ScenarioSet& scenarios, bool makes_report);

CommandOutput rows_reply(const ScenarioSet& scenarios, const std::vector<Row>& rows,
                         std::vector<std::string> notes, ExtraColumns extras, bool makes_report,
                         Format format);

/// Where the journal of a sweep that is written to `output` lies, unless the user names one.
std::filesystem::path journal_beside(const std::filesystem::path& output);

CommandOutput run_command(const ScenarioSet& scenarios, const RunOptions& options, Format format);
/// A file stands for the journal beside it, if it has one.
CommandOutput merge_command(const std::vector<std::string>& files, const RunOptions& options, Format format);
/// The reply's product is the rules file.
CommandOutput tune_command(const ScenarioSet& scenarios, int threads, Format format);

}  // namespace hopcast
