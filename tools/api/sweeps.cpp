#include "tools/api/sweeps.hpp"

#include <fmt/format.h>

#include "scenarios/results/calibration_record.hpp"
#include "scenarios/sweeps/confounders.hpp"
#include "sim/process/file_guard.hpp"
#include "sim/units/text.hpp"

namespace hopcast {

SweepResult::SweepResult(const ScenarioSet& scenarios, std::vector<Row> all_rows, ExtraColumns columns,
                         std::vector<std::string> sweep_notes)
    : rows(std::move(all_rows)), extras(columns), notes(std::move(sweep_notes)) {
  std::ranges::move(confounder_notes(scenarios), std::back_inserter(notes));
  for (const Row& row : rows) {
    std::ranges::copy_if(row.notes, std::back_inserter(notes),
                         [this](const std::string& note) { return notes.empty() || notes.back() != note; });
  }
  fold_calibration_caveats(notes);
  const auto has_failed = [](const Row& row) { return row.failure != Failure::none; };
  if (const auto first = std::ranges::find_if(rows, has_failed); first != rows.end()) {
    const std::string place = scenarios.describe(first->point);
    failure = first->failure;
    error =
        fmt::format("{} of {} failed; the first{}{}: {}", std::ranges::count_if(rows, has_failed),
                    counted(std::ssize(rows), "point"), place.empty() ? "" : ", at ", place, first->error);
  }
}

SweepResult run_sweep(const ScenarioSet& scenarios, SweepOptions options, int threads) {
  const ExtraColumns extras = options.extras;
  Sweep sweep(scenarios, std::move(options));
  sweep.run(threads);
  return {scenarios, sweep.take_rows(), extras, sweep.notes()};
}

std::filesystem::path journal_beside(const std::filesystem::path& output) {
  return output.string() + ".journal";
}

MergeResult merge_sweeps(const std::vector<std::string>& files, std::span<const KeyValue> baseline) {
  std::vector<std::filesystem::path> journals;
  for (const std::filesystem::path file : files) {
    note_input(file);
    std::error_code absent;
    const std::filesystem::path beside = journal_beside(file);
    note_input(journals.emplace_back(std::filesystem::exists(beside, absent) ? beside : file));
  }
  MergedSweep merged = merge_journals(journals, baseline);
  SweepResult sweep(merged.scenarios, std::move(merged.rows), merged.extras, std::move(merged.notes));
  return {std::move(merged.scenarios), std::move(sweep)};
}

}  // namespace hopcast
