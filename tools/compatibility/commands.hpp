#pragma once

// The commands of release 0.1 that are now one call of the application library.

#include "tools/cli/commands.hpp"
#include "tools/report/progress_line.hpp"

namespace hopcast {

inline CommandOutput rows_reply(const ScenarioSet& scenarios, const std::vector<Row>& rows,
                                std::vector<std::string> notes, ExtraColumns extras, bool makes_report,
                                Format format) {
  return present(scenarios, {scenarios, rows, extras, std::move(notes)}, makes_report, format);
}

inline CommandOutput tune_command(const ScenarioSet& scenarios, int threads, Format format) {
  return present(tune(scenarios, threads, progress_line("runs")), format);
}

inline CommandOutput import_command(const LogOptions& options, Format format) {
  return present(import_measurements(options), format);
}

inline CommandOutput calibrate_command(const LogOptions& options, Format format) {
  return present(calibrate(options), format);
}

inline CommandOutput validate_command(const LogOptions& options, const ValidateOptions& own, Format format) {
  return present(validate(options, own), format);
}

inline CommandOutput validate_trace_command(const ScenarioSet& scenario, const ValidateOptions& own,
                                            Format format) {
  return present(validate(scenario, own), format);
}

}  // namespace hopcast
