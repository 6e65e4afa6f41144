#pragma once

#include "protocols/runtime/outcome.hpp"

namespace hopcast {

struct Scenario;

/// A cable that has held up the flows on a job's critical path, in either direction.
struct CostlyCable {
  LinkName name;
  CableId cable = 0;
  /// The raw rate, or where the machine gives none, the payload's.
  Rate rate;
  /// Its rate over that of its peers, if it is slower than they are.
  std::optional<double> speed;
  double added_us = 0;
  /// In both directions: the payload of the timed job, and then of each other job.
  std::vector<Bytes> bytes_by_job;
  // The time that another run saves, with the cable as fast as its peers, or twice as fast as now. Only the
  // first few cables have these.
  std::optional<double> gain_if_repaired_us;
  std::optional<double> gain_if_doubled_us;
};

/// A window that limits the transfers of a job.
struct LimitingWindow {
  static constexpr Bytes opened = gibibytes(1);

  std::string key;
  /// The least, if they differ.
  Bytes size;
  /// The job's time with a window of `opened`.
  double time_if_opened_us = 0;
};

/// The cables that add most to `path`, and the slow ones that the job uses. `time_us` is that of the run.
std::vector<CostlyCable> costly_cables(const Scenario& scenario, const Outcome& outcome,
                                       std::span<const PathHop> path, double time_us);
/// Nothing unless several of the cables are slow.
std::optional<double> time_if_all_repaired(const Scenario& scenario, std::span<const CostlyCable> cables);
std::vector<LimitingWindow> limiting_windows(const Scenario& scenario, double time_us);

}  // namespace hopcast
