#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "scenarios/run.hpp"
#include "tools/cli/table.hpp"
#include "tools/cli/timeline_file.hpp"

namespace hopcast {

enum class ExitStatus : std::uint8_t { done, not_verified, bad_input, deadlock };

/// What a command has to say: `text` for standard output, and `notes` for standard error.
struct Reply {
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
void deliver(const Reply& reply, const std::string& output, const std::string& report, std::ostream& out,
             std::ostream& err);

Reply explain_command(const ScenarioSet& scenarios, int threads, const TimelineOptions& timeline,
                      Format format);
Reply check_command(const ScenarioSet& scenarios, bool verifies, Format format);
/// A scenario, or one made around a topology file.
ScenarioSet load_fabric(const std::filesystem::path& file);
Reply topology_command(const ScenarioSet& scenarios, Format format);
/// `topic` is a key with choices, a short name for one, "algorithms", a preset's name, or empty for all.
Reply list_command(const std::string& topic, Format format);
/// As a table, this is docs/reference.md.
Reply schema_command(Format format);

}  // namespace hopcast
