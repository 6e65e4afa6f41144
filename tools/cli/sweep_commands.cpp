#include "tools/cli/sweep_commands.hpp"

#include <fmt/format.h>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "tools/cli/progress_line.hpp"
#include "tools/cli/termination_message.hpp"
#include "tools/report/rows.hpp"
#include "tools/report/sweep_data.hpp"

namespace hopcast {
namespace {

void check_format(ExtraColumns extras, bool has_baseline, Format format) {
  if (format == Format::csv && extras.links && extras.ranks) {
    throw InputError("a CSV file holds one table, so it takes one --by");
  }
  if (format == Format::csv && (extras.links || extras.ranks) && (extras.counts || has_baseline)) {
    throw InputError("a CSV file with --by has no row for a point, so it takes no --counts or --baseline");
  }
}

}  // namespace

SweepOptions settled(SweepOptions options, const ScenarioSet& scenarios, bool makes_report) {
  options.busiest_links = makes_report ? links_for_report(scenarios) : 0;
  options.on_progress = progress_line("points");
  return options;
}

CommandOutput rows_reply(const ScenarioSet& scenarios, const std::vector<Row>& rows,
                         std::vector<std::string> notes, ExtraColumns extras, bool makes_report,
                         Format format) {
  CommandOutput reply{render_rows(rows, extras, format), std::move(notes)};
  for (const Row& row : rows) {
    std::ranges::copy_if(row.notes, std::back_inserter(reply.notes), [&reply](const std::string& note) {
      return reply.notes.empty() || reply.notes.back() != note;
    });
  }
  const auto has_failed = [](const Row& row) { return row.failure != Failure::none; };
  if (const auto first = std::ranges::find_if(rows, has_failed); first != rows.end()) {
    const std::string place = scenarios.describe(first->point);
    reply.failure =
        fmt::format("{} of {} failed; the first{}{}: {}", std::ranges::count_if(rows, has_failed),
                    counted(std::ssize(rows), "point"), place.empty() ? "" : ", at ", place, first->error);
    reply.has_only_errors = std::ranges::all_of(rows, has_failed);
    reply.status = first->failure == Failure::deadlock ? ExitStatus::deadlock : ExitStatus::bad_input;
  }
  if (makes_report) {
    reply.report = sweep_data(scenarios, rows);
  }
  return reply;
}

std::filesystem::path journal_beside(const std::filesystem::path& output) {
  return output.string() + ".journal";
}

CommandOutput run_command(const ScenarioSet& scenarios, const RunOptions& options, Format format) {
  check_format(options.sweep.extras, !options.sweep.baseline.empty(), format);
  SweepOptions own = settled(options.sweep, scenarios, options.makes_report);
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
  Sweep sweep(scenarios, std::move(own));
  sweep.run(options.threads);
  notes.insert(notes.end(), sweep.notes().begin(), sweep.notes().end());
  return rows_reply(scenarios, sweep.take_rows(), notes, options.sweep.extras, options.makes_report, format);
}

CommandOutput merge_command(const std::vector<std::string>& files, const RunOptions& options, Format format) {
  std::vector<std::filesystem::path> journals;
  std::ranges::transform(files, std::back_inserter(journals), [](const std::filesystem::path& file) {
    return std::filesystem::exists(journal_beside(file)) ? journal_beside(file) : file;
  });
  const MergedSweep merged = merge_journals(journals, options.sweep.baseline);
  check_format(merged.extras, !options.sweep.baseline.empty(), format);
  return rows_reply(merged.scenarios, merged.rows, merged.notes, merged.extras, options.makes_report, format);
}

}  // namespace hopcast
