#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "models/network/traffic.hpp"
#include "models/observers/timeline.hpp"
#include "scenarios/traces/profile.hpp"
#include "scenarios/uncertainty/interval.hpp"
#include "sim/units/units.hpp"

namespace hopcast {

/// A value for programs, and how people read it where that differs.
struct Cell {
  std::variant<std::monostate, std::int64_t, double, bool, std::string> value;
  std::string readable;

  /// The value in full; empty if there is none.
  std::string exact() const;
  std::string shown() const { return readable.empty() ? exact() : readable; }
};

/// A cell whose value is in bytes, and whose text has a larger unit where that is exact.
Cell size_cell(Bytes size);
/// A cell whose value is in microseconds, and whose text has a readable unit.
Cell time_cell(double microseconds);
/// A cell whose value is a fraction, and whose text is a percentage.
Cell percent_cell(double fraction);

using NamedCells = std::vector<std::pair<std::string, Cell>>;

/// The distribution of the time over several repetitions, in microseconds.
struct Spread {
  double min;
  double p10;
  double p90;
  double p99;
  double max;
};

/// The chain of events that ends with the slowest rank.
struct CriticalPath {
  int rank = 0;
  /// The time spent on each Cause. The parts add up to the result's time.
  std::array<double, cause_names.size()> parts_us{};
  /// The path's unscaled length, which differs if the workload reports, say, half a round trip.
  double length_us = 0;
};

/// What nccl-tests prints, in GB/s: the size over the time, and that scaled to what each link of a ring would
/// carry.
struct NcclBandwidths {
  double algorithm = 0;
  double bus = 0;
};

/// What a training step's time goes to, as means over the ranks.
struct StepTimes {
  double compute_us = 0;
  // The communication that no computation hides, by the kind of parallelism.
  double tensor_us = 0;
  double expert_us = 0;
  double pipeline_us = 0;
  double data_us = 0;
  /// A stage's waiting for its neighbours to be ready, and for the step to end.
  double bubble_us = 0;
  double tokens_per_second = 0;
  /// An estimate for the fullest GPU.
  Bytes memory;
  std::optional<bool> fits;
};

/// What one point of a scenario gave.
struct Result {
  /// The swept keys.
  NamedCells parameters;
  double time_us = 0;
  /// The workload's own sends, without control traffic.
  std::int64_t messages = 0;
  Bytes bytes;
  std::int64_t control_messages = 0;
  std::int64_t wasted_rtrs = 0;
  /// On a machine of sites: the payload between them, and the most crossings on any chain of messages.
  std::optional<Bytes> wan_bytes;
  std::optional<std::int64_t> wan_hops;
  /// The overlap workload's two measures of computation hidden behind a transfer, each from 0 to 1.
  std::optional<double> overlap;
  std::optional<double> hidden;
  std::optional<std::string> algorithm;
  std::optional<std::string> tuning;
  /// The collectives that the algorithm is made of.
  std::optional<std::string> steps;
  /// Why the algorithm that was asked for did not run.
  std::optional<std::string> fallback;
  std::string striping = "none";
  /// True with one rail and no striping policy; a table then leaves the column out.
  bool is_striping_moot = true;
  std::optional<double> bandwidth_megabytes_per_second;
  /// The time without the background jobs.
  std::optional<double> time_alone_us;
  std::optional<Spread> spread;
  /// What the user should know before trusting the figures.
  std::vector<std::string> notes;
  /// Tables by link and by rank, the critical path and the timeline; each is empty unless requested.
  std::vector<NamedCells> links;
  std::vector<NamedCells> ranks;
  std::optional<CriticalPath> path;
  Timeline timeline;
  /// A recorded program's profile: as replayed, and as measured if its trace has times.
  std::optional<Profile> profile;
  std::optional<Profile> measured;
  /// Nothing on a machine of bare LogGP values, which is exact.
  std::optional<Uncertainty> uncertainty;
  /// Under the packet engine, its totals. The ports are in `links`.
  std::optional<PacketResults> packets;
  /// The table by flow, if it was requested, and with `links` that of the deepest queues over time.
  std::vector<NamedCells> flows;
  std::vector<NamedCells> queues;
  std::optional<NcclBandwidths> bandwidths;
  std::optional<StepTimes> step;
  /// For an application: the ranks' mean time in each step, and the part of their time that is no
  /// computation.
  std::vector<NamedCells> by_step;
  std::optional<double> communication_share;
  /// With prices: that of the whole machine.
  std::optional<double> cost;
  /// With `links`: the edges of the fabric's picture; see `fabric_picture`.
  std::vector<NamedCells> picture;

  /// Every column but the parameters, by its name in CSV and JSON. One that does not apply is empty.
  NamedCells columns() const;
};

}  // namespace hopcast
