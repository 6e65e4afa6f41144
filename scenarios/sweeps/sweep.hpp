#pragma once

#include <mutex>

#include "scenarios/sweeps/baseline.hpp"
#include "scenarios/sweeps/journal.hpp"
#include "scenarios/sweeps/run.hpp"
#include "scenarios/sweeps/shard.hpp"

namespace hopcast {

struct SweepOptions {
  ExtraColumns extras;
  /// Without `extras.links`, a row keeps this many of its busiest.
  std::size_t busiest_links = 0;
  Shard shard;
  /// With these, rows get the column `speedup`.
  std::vector<KeyValue> baseline;
  /// Empty for none.
  std::filesystem::path journal;
  bool resumes = false;
  /// A point's error is thrown, and is no row.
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
  /// From any thread.
  void add(Row row);
  /// Simulates what is pending.
  void run(int threads);

  /// Lets go of the journal, and ends the reports of progress.
  void close();
  /// Closes it, and gives the shard's rows in point order.
  std::vector<Row> take_rows();
  /// About the sweep as a whole.
  const std::vector<std::string>& notes() const { return notes_; }

 private:
  const ScenarioSet& scenarios_;
  SweepOptions options_;
  Baseline baseline_;
  std::vector<Row> rows_;
  std::vector<std::string> notes_;
  std::optional<Journal> journal_;
  std::mutex mutex_;
  ProgressCount headway_;
};

/// A sweep put together from its journals, such as those of its shards.
struct MergedSweep {
  ScenarioSet scenarios;
  ExtraColumns extras;
  /// A point that no journal has is a row with an error.
  std::vector<Row> rows;
  std::vector<std::string> notes;
};

/// Throws InputError unless they are all of one sweep.
MergedSweep merge_journals(std::span<const std::filesystem::path> files, std::span<const KeyValue> baseline);

}  // namespace hopcast
