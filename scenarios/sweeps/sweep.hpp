#pragma once

#include <mutex>

#include "scenarios/sweeps/baseline.hpp"
#include "scenarios/sweeps/journal.hpp"
#include "scenarios/sweeps/run.hpp"
#include "scenarios/sweeps/shard.hpp"

namespace hopcast {

struct SweepOptions {
  ExtraColumns extras;
  /// Without `extras.links`, a row keeps this many of its busiest links.
  std::size_t busiest_links = 0;
  Shard shard;
  /// The swept values of the baseline. If there are any, rows get the column `speedup`.
  std::vector<KeyValue> baseline;
  /// The journal's path; empty for no journal.
  std::filesystem::path journal;
  bool resumes = false;
  /// A point's error is thrown instead of becoming a row.
  bool is_strict = false;
  OnProgress on_progress;
  /// No row holds a timeline, so it goes to `on_timeline`.
  std::optional<TimelineScope> timeline;
  std::function<void(const Timeline&)> on_timeline;
};

/// The row of a point, with its error if it has one.
Row try_point(const ScenarioSet& scenarios, std::size_t point, const SweepOptions& options);

/// The rows of a scenario's points, as they come in from a journal, from this process or from others.
class Sweep {
 public:
  /// Throws InputError, also for a fault that all points share. `scenarios` must outlive it.
  Sweep(const ScenarioSet& scenarios, SweepOptions options);

  /// The shard's points and their baselines, but for those that have a result. Failed ones are tried again.
  std::vector<std::size_t> pending() const;
  /// Adds a finished row. Any thread may call it.
  void add(Row row);
  /// Simulates what is pending.
  void run(int threads);

  /// Closes the journal, and ends the progress reports.
  void close();
  /// Closes the sweep, and returns the shard's rows in point order.
  std::vector<Row> take_rows();
  /// Notes on the sweep as a whole.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  const ScenarioSet& scenarios_;
  SweepOptions options_;
  Baseline baseline_;
  std::vector<Row> rows_;
  std::vector<std::string> notes_;
  std::optional<Journal> journal_;
  std::mutex mutex_;
  ProgressCount progress_;
};

/// A sweep put together from its journals, such as those of its shards.
struct MergedSweep {
  ScenarioSet scenarios;
  ExtraColumns extras;
  /// A point that no journal has is a row with an error.
  std::vector<Row> rows;
  std::vector<std::string> notes;
};

/// Throws InputError unless all the journals belong to one sweep.
MergedSweep merge_journals(std::span<const std::filesystem::path> files, std::span<const KeyValue> baseline);

}  // namespace hopcast
