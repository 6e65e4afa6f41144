#include "tools/report/output.hpp"

#include <fmt/format.h>

#include <set>

#include "tools/report/progress_line.hpp"
#include "tools/report/rows.hpp"
#include "tools/report/sweep_data.hpp"

namespace hopcast {

std::vector<std::string> CommandOutput::distinct_notes() const {
  std::set<std::string_view> said;
  std::vector<std::string> distinct;
  std::ranges::copy_if(notes, std::back_inserter(distinct),
                       [&said](const std::string& note) { return said.insert(note).second; });
  return distinct;
}

SweepOptions with_report_and_progress(SweepOptions options, const ScenarioSet& scenarios, bool makes_report) {
  options.busiest_links = makes_report ? links_for_report(scenarios) : 0;
  options.on_progress = progress_line("points");
  return options;
}

std::string proof_line(const Result& verified) {
  std::string place;
  for (const auto& [key, cell] : verified.parameters) {
    place += fmt::format("{}{}={}", place.empty() ? " at " : ", ", key, cell.shown());
  }
  return fmt::format("verified: {} is correct{}", *verified.algorithm, place);
}

CommandOutput present(const ScenarioSet& scenarios, const SweepResult& sweep, bool makes_report,
                      Format format, bool is_wide) {
  return {.text = render_rows(sweep.rows, sweep.extras, format, is_wide),
          .notes = sweep.notes,
          .failure = sweep.error,
          .status = sweep.failure == Failure::deadlock ? ExitStatus::deadlock : ExitStatus::bad_input,
          .has_only_errors =
              !sweep.rows.empty() && std::ranges::count(sweep.rows, Failure::none, &Row::failure) == 0,
          .report = makes_report ? sweep_data(scenarios, sweep.rows) : ""};
}

}  // namespace hopcast
