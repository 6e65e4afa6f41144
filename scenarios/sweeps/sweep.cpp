#include "scenarios/sweeps/sweep.hpp"

#include <fmt/format.h>

#include "protocols/runtime/deadlock.hpp"
#include "scenarios/format/scenario.hpp"
#include "sim/kernel/random.hpp"
#include "sim/process/interruption.hpp"
#include "sim/process/parallel.hpp"

namespace hopcast {
namespace {

Row run_row(const ScenarioSet& scenarios, std::size_t point, const SweepOptions& options) {
  const ExtraColumns& extras = options.extras;
  Result result = run_point(scenarios, point,
                            {.links = extras.links || extras.queues || options.busiest_links > 0,
                             .ranks = extras.ranks,
                             .timeline = options.timeline,
                             .flows = extras.flows});
  if (extras.queues && !result.packets) {
    result.notes.emplace_back("only the packet engine records queues over time");
  }
  constexpr std::size_t most_points_with_pictures = 64;
  if (options.busiest_links == 0 || scenarios.size() > most_points_with_pictures) {
    result.picture = {};
    result.queues.resize(extras.queues ? result.queues.size() : 0);
  }
  if (options.timeline) {
    options.on_timeline(result.timeline);
  }
  Row row = row_of(point, std::move(result));
  if (!extras.links && row.links.size() > options.busiest_links) {
    row.links = {row.links.begin(), row.links.begin() + static_cast<std::ptrdiff_t>(options.busiest_links)};
  }
  if (extras.counts) {
    const PartCounts counts = PartCounts::of(scenarios.machine(point).machine.model);
    row.columns.insert(row.columns.end(), {{"switches", {counts.switches}}, {"cables", {counts.cables}}});
  }
  return row;
}

/// A slip in the file is bad input, and not a million failed points. A long sweep is judged by a sample.
void refuse_common_fault(const ScenarioSet& scenarios) {
  constexpr std::size_t sample = 1000;
  const std::size_t points = scenarios.size();
  std::optional<std::string> fault;
  for (std::size_t index = 0; index < std::min(points, sample); ++index) {
    throw_if_interrupted();
    try {
      scenarios.scenario(points <= sample ? index : mix_bits(index) % points);
      return;
    } catch (const InputError& error) {
      if (fault && *fault != error.what()) {
        return;
      }
      fault = error.what();
    }
  }
  throw InputError(*fault);
}

/// A result is never replaced by a failure.
void keep(Row row, std::vector<Row>& rows) {
  if (row.point >= rows.size()) {
    throw InputError(fmt::format("the sweep has no point {}", row.point));
  }
  if (Row& place = rows[row.point]; !place.time_us()) {
    place = std::move(row);
  }
}

void add_speedup(Row& row, const Row& baseline) {
  const std::optional<Speedup> speedup = speedup_of(baseline, row);
  if (!speedup) {
    return;
  }
  const auto cell = [](double ratio) { return Cell{ratio, fmt::format("{:.2f}", ratio)}; };
  row.columns.emplace_back("speedup", cell(speedup->value));
  if (row.uncertainty || baseline.uncertainty) {
    row.columns.emplace_back("speedup_low", cell(speedup->low));
    row.columns.emplace_back("speedup_high", cell(speedup->high));
    const char* verdict = speedup->value > 1 ? "faster" : "slower";
    if (&row != &baseline) {
      row.columns.emplace_back("verdict",
                               Cell{speedup->is_distinguishable() ? verdict : "not distinguishable"});
    }
  }
}

/// A swept time or rate is text with a unit, so the row also gets it as a number.
void add_numbers(Row& row, std::span<const SweptKey> keys) {
  for (const SweptKey& swept : keys) {
    const std::string text = swept.labels[row.point / swept.stride % swept.labels.size()].exact();
    if (text.find_first_of("0123456789") != 0) {
      continue;
    }
    if (swept.type == ValueType::time) {
      row.columns.emplace_back(swept.key + "_us", Cell{parse_time(text).microseconds()});
    } else if (swept.type == ValueType::rate && !parse_rate(text).unlimited()) {
      row.columns.emplace_back(swept.key + "_MBps", Cell{parse_rate(text).bytes_per_second() / 1e6});
    }
  }
}

std::vector<Row> finish(std::vector<Row> rows, const ScenarioSet& scenarios, const Baseline& baseline,
                        const Shard& shard) {
  const std::vector<SweptKey> keys = scenarios.swept_keys();
  for (std::size_t point = 0; point < rows.size(); ++point) {
    Row& row = rows[point];
    row.point = point;
    if (!shard.has(point)) {
      continue;
    }
    row.parameters = scenarios.parameters(point);
    if (!row.time_us() && row.failure == Failure::none) {
      row.failure = Failure::input;
      row.error = "the point has not run";
    }
    if (!baseline.empty()) {
      add_speedup(row, rows[baseline.of(point)]);
    }
    add_numbers(row, keys);
  }
  std::erase_if(rows, [&shard](const Row& row) { return !shard.has(row.point); });
  return rows;
}

}  // namespace

Row try_point(const ScenarioSet& scenarios, std::size_t point, const SweepOptions& options) {
  const auto failed = [point](Failure failure, std::string error) {
    return Row{.point = point, .failure = failure, .error = std::move(error)};
  };
  try {
    return run_row(scenarios, point, options);
  } catch (const Interrupted&) {
    throw;
  } catch (const Deadlock& deadlock) {
    return failed(Failure::deadlock, deadlock.what());
  } catch (const std::bad_alloc&) {
    return failed(Failure::input, "the point needs more memory than this process may have");
  } catch (const std::exception& error) {
    return failed(Failure::input, error.what());
  }
}

Sweep::Sweep(const ScenarioSet& scenarios, SweepOptions options)
    : scenarios_(scenarios), options_(std::move(options)), baseline_(scenarios, options_.baseline) {
  if (options_.shard.index >= options_.shard.count) {
    throw InputError(fmt::format("there is no shard {} of {}", options_.shard.index, options_.shard.count));
  }
  if (options_.resumes && options_.journal.empty()) {
    throw InputError("`resume` needs the `journal` of the earlier sweep");
  }
  if (!options_.is_strict) {
    refuse_common_fault(scenarios);
  }
  rows_.resize(scenarios.size());
  if (!options_.journal.empty()) {
    journal_.emplace(
        options_.journal, JournalHeader::of(scenarios, options_.extras), options_.resumes,
        [this](Row row) {
          keep(row.failure == Failure::none ? std::move(row) : Row{.point = row.point}, rows_);
        },
        notes_);
  }
  progress_.resumed = static_cast<std::size_t>(
      std::ranges::count_if(rows_, [](const Row& row) { return row.time_us().has_value(); }));
  progress_.done = progress_.resumed;
  progress_.total = progress_.resumed + pending().size();
  if (progress_.resumed > 0) {
    notes_.push_back(
        fmt::format("{} of {} points came from the journal", progress_.resumed, progress_.total));
  }
  if (progress_.total == 0) {
    notes_.emplace_back("there are more shards than points, and this one has none");
  }
}

std::vector<std::size_t> Sweep::pending() const {
  std::vector<bool> is_wanted(rows_.size());
  for (std::size_t point = 0; point < rows_.size(); ++point) {
    if (options_.shard.has(point)) {
      is_wanted[point] = true;
      is_wanted[baseline_.of(point)] = true;
    }
  }
  std::vector<std::size_t> points;
  for (std::size_t point = 0; point < rows_.size(); ++point) {
    if (is_wanted[point] && !rows_[point].time_us()) {
      points.push_back(point);
    }
  }
  return points;
}

void Sweep::add(Row row) {
  const std::scoped_lock lock(mutex_);
  if (journal_) {
    journal_->add(row);
  }
  ++progress_.done;
  progress_.failed += row.failure == Failure::none ? 0 : 1;
  keep(std::move(row), rows_);
  if (options_.on_progress) {
    options_.on_progress(progress_);
  }
}

void Sweep::run(int threads) {
  const std::vector<std::size_t> points = pending();
  if (options_.on_progress) {
    options_.on_progress(progress_);
  }
  if (options_.is_strict) {
    for_each_point(scenarios_, threads, [&](std::size_t point) {
      if (std::ranges::binary_search(points, point)) {
        add(run_row(scenarios_, point, options_));
      }
    });
  } else {
    in_parallel(points.size(), threads,
                [&](std::size_t index) { add(try_point(scenarios_, points[index], options_)); });
  }
}

void Sweep::close() {
  journal_.reset();
  options_.on_progress = {};
}

std::vector<Row> Sweep::take_rows() {
  close();
  return finish(std::exchange(rows_, {}), scenarios_, baseline_, options_.shard);
}

MergedSweep merge_journals(std::span<const std::filesystem::path> files, std::span<const KeyValue> baseline) {
  if (files.empty()) {
    throw InputError("the list of journals is empty");
  }
  const JournalHeader first = JournalReader(files.front()).header();
  MergedSweep merged{in_context(files.front().string(), [&] { return ScenarioSet::restore(first.scenario); }),
                     first.extras};
  std::vector<Row> rows(merged.scenarios.size());
  for (const std::filesystem::path& file : files) {
    JournalReader journal(file);
    if (const std::string part = first.conflict_with(journal.header()); !part.empty()) {
      throw InputError(fmt::format("{} and {} are of different sweeps: they differ in {}",
                                   files.front().string(), file.string(), part));
    }
    if (journal.header().release != first.release) {
      merged.notes.push_back(fmt::format("the rows in {} are from Hopcast {}, and those in {} from {}",
                                         file.string(), journal.header().release, files.front().string(),
                                         first.release));
    }
    journal.read_rows([&rows](Row row) { keep(std::move(row), rows); });
  }
  merged.rows = finish(std::move(rows), merged.scenarios, Baseline(merged.scenarios, baseline), {});
  return merged;
}

}  // namespace hopcast
