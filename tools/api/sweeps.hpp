#pragma once

#include "scenarios/sweeps/sweep.hpp"

namespace hopcast {

/// A sweep's rows, in which a point that failed has its error.
struct SweepResult {
  SweepResult(const ScenarioSet& scenarios, std::vector<Row> all_rows, ExtraColumns columns,
              std::vector<std::string> sweep_notes = {});

  std::vector<Row> rows;
  ExtraColumns extras;
  /// The notes on the sweep as a whole, and then the rows' notes.
  std::vector<std::string> notes;
  /// How the first point that failed did so.
  Failure failure = Failure::none;
  /// How many points failed, and the first one's error; empty if none did.
  std::string error;
};

SweepResult run_sweep(const ScenarioSet& scenarios, SweepOptions options = {}, int threads = 1);

/// A sweep that was put together from its journals, with the scenario that they hold.
struct MergeResult {
  ScenarioSet scenarios;
  SweepResult sweep;
};

/// Where the journal of a sweep that is written to `output` lies, unless the user names one.
std::filesystem::path journal_beside(const std::filesystem::path& output);
/// Puts a sweep together from its journals. A file stands for the journal beside it, if it has one.
MergeResult merge_sweeps(const std::vector<std::string>& files, std::span<const KeyValue> baseline = {});

}  // namespace hopcast
