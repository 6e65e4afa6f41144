#pragma once

#include "scenarios/results/explanation.hpp"
#include "scenarios/tuning/tuner.hpp"
#include "tools/api/fabrics.hpp"
#include "tools/api/sweeps.hpp"
#include "tools/api/validation.hpp"
#include "tools/report/table.hpp"
#include "validation/uncertainty/advice.hpp"

namespace hopcast {

enum class ExitStatus : std::uint8_t { done, not_verified, bad_input, deadlock };

/// A result of the application library as text: what the command line prints, and what Python parses.
struct CommandOutput {
  std::string text;
  std::vector<std::string> notes;
  /// The file that the command makes, such as a machine file, where `text` is only a report on it.
  std::string product;
  /// The threshold that was missed, or the points that failed.
  std::string failure;
  /// The exit status if there is a failure.
  ExitStatus status = ExitStatus::not_verified;
  /// No point has a result, so the output replaces no file.
  bool has_only_errors = false;
  /// The data for `report_page`.
  std::string report;

  /// Each note once, in order.
  std::vector<std::string> distinct_notes() const;
};

/// Adds to the options what a report needs, and progress on a terminal. Throws InputError for a sweep that is
/// too long for a report.
SweepOptions with_report_and_progress(SweepOptions options, const ScenarioSet& scenarios, bool makes_report);
/// The line that says what `verify` has proved at one point.
std::string proof_line(const Result& verified);

/// Unless it `is_wide`, a table for people has only the columns that vary and fit a terminal.
CommandOutput present(const ScenarioSet& scenarios, const SweepResult& sweep, bool makes_report,
                      Format format, bool is_wide = true);
CommandOutput present(const ScenarioSet& scenarios, const std::vector<Explanation>& explanations,
                      Format format);
CommandOutput present(const TuningResult& tuning, Format format);
CommandOutput present(const Advice& advice, Format format);
CommandOutput present(const FabricSurvey& survey, Format format);
CommandOutput present(const Imported& imported, Format format);
CommandOutput present(const CalibrationResult& fit, Format format);
CommandOutput present(const TraceValidation& replay, Format format);
CommandOutput present(const Validation& validation, Format format);

}  // namespace hopcast
