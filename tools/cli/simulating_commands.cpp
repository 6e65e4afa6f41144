#include <fmt/format.h>

#include "sim/units/error.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/termination_message.hpp"

namespace hopcast {
namespace {

void check_format(ExtraColumns extras, bool has_baseline, Format format) {
  if (format == Format::csv && extras.tables() > 1) {
    throw InputError("a CSV file holds one table, so it takes one --by");
  }
  if (format == Format::csv && extras.tables() > 0 && (extras.counts || has_baseline)) {
    throw InputError("a CSV file with --by has no row for a point, so it takes no --counts or --baseline");
  }
}

}  // namespace

CommandOutput run_command(const ScenarioSet& scenarios, const RunOptions& options, Format format) {
  check_format(options.sweep.extras, !options.sweep.baseline.empty(), format);
  SweepOptions own = with_report_and_progress(options.sweep, scenarios, options.makes_report);
  own.timeline = options.timeline.scope(scenarios);
  own.is_strict = own.is_strict || own.timeline || scenarios.swept_keys().empty();
  if (own.timeline && (own.resumes || own.shard.count > 1)) {
    throw InputError("a timeline shows one point as it runs, so it takes no --resume or --shard");
  }
  std::vector<std::string> notes;
  own.on_timeline = [&](const Timeline& timeline) { options.timeline.write(scenarios, timeline, notes); };
  std::optional<TerminationMessage> on_stop;
  if (!own.journal.empty()) {
    on_stop.emplace(
        fmt::format("hopcast: stopped; the finished points are in {}, and --resume goes on from there\n",
                    own.journal.string()));
  }
  SweepResult sweep = run_sweep(scenarios, std::move(own), options.threads);
  sweep.notes.insert(sweep.notes.begin(), notes.begin(), notes.end());
  return present(scenarios, sweep, options.makes_report, format, options.is_wide);
}

CommandOutput merge_command(const std::vector<std::string>& files, const RunOptions& options, Format format) {
  const auto [scenarios, sweep] = merge_sweeps(files, options.sweep.baseline);
  check_format(sweep.extras, !options.sweep.baseline.empty(), format);
  return present(scenarios, sweep, options.makes_report, format, options.is_wide);
}

CommandOutput explain_command(const ScenarioSet& scenarios, int threads, const TimelineOptions& timeline,
                              Format format) {
  const std::vector<Explanation> explanations = explain(scenarios, threads, timeline.scope(scenarios));
  CommandOutput output = present(scenarios, explanations, format);
  timeline.write(scenarios, explanations.front().result.timeline, output.notes);
  return output;
}

}  // namespace hopcast
