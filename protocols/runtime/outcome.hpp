#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "models/engines/engine.hpp"
#include "models/gpu/gpu_links.hpp"
#include "models/network/traffic.hpp"
#include "models/observers/path_record.hpp"
#include "models/observers/timeline.hpp"

namespace hopcast {

/// What to record beside the times.
struct Detail {
  bool links = false;
  bool ranks = false;
  bool critical_path = false;
  std::optional<TimelineScope> timeline;
  /// Divides the run into partitions, if the machine and the library allow it. The ranks' programs must then
  /// share no state that changes, and the run may throw NeedsOneThread. The packet engine divides only its
  /// own work, and asks nothing of the programs.
  bool divides = false;
  /// The run only estimates `messages`, `most_requests` and `frames`; see DryRun.
  bool is_dry = false;
  /// Gives the number of messages in the whole run, or 0 if that is unknown. Only a long run asks, for its
  /// heartbeats.
  std::function<double()> expected_messages;
  bool flows = false;
};

struct RankUse {
  /// When the rank started, from the job's own start.
  Time started;
  Time busy;
  std::int64_t messages = 0;
  Bytes bytes;
};

/// An algorithm that ran.
struct AlgorithmUse {
  std::string operation;
  std::string algorithm;
  /// Its parameters, such as "segment=1KiB radix=4".
  std::string tuning;
  /// Why the algorithm that was asked for could not run; empty if it ran.
  std::string fallback;
  /// It ran as a step of another collective.
  bool is_step = false;
  bool uses_ports = false;
  /// It is one of NCCL's kernels.
  bool is_nccls = false;
  bool uses_collnet = false;

  friend bool operator==(const AlgorithmUse&, const AlgorithmUse&) = default;
};

/// What the timed job did.
struct Outcome {
  /// How long each rank's program ran, from its own start.
  std::vector<Time> finished;
  /// The program's own sends, without control messages.
  std::int64_t messages = 0;
  Bytes bytes;
  Bytes longest;
  std::int64_t control_messages = 0;
  /// Ready-to-receive messages that no send used.
  std::int64_t wasted_rtrs = 0;
  /// The payload of the messages between sites, and the most wide-area hops on any chain of messages.
  Bytes wan_bytes;
  int wan_hops = 0;
  bool uses_windows = false;
  /// The algorithms that ran, each once, in the order of their first use.
  std::vector<AlgorithmUse> algorithms;

  /// With Detail::links: each link's use by all traffic over `duration`, by LinkId.
  std::vector<LinkUse> links;
  Time duration;
  /// With Detail::ranks: each rank's use.
  std::vector<RankUse> ranks;
  /// With Detail::critical_path: the causes on the path that ends with each rank. A part of it may lie before
  /// the rank's start.
  std::vector<Causes> paths;
  Timeline timeline;
  /// The time spent in calls, by rank and then by the workload's kind of call; see World::account.
  std::vector<std::vector<Time>> in_calls;
  /// What kept the run from being divided, such as "TCP"; empty if nothing did, or if nobody asked.
  std::string undivided_by;
  /// After a dry run: the sum of the most sends and receives that each rank has pending at once, or of the
  /// messages that wait for it.
  std::int64_t most_requests = 0;
  /// After a dry run: the size of the coroutine frames that a typical rank uses.
  Bytes frames;
  /// Those of `messages` and `bytes` that stay within a node.
  std::int64_t local_messages = 0;
  Bytes local_bytes;
  /// The longest time for which one rank has asked to compute.
  Time computation;
  /// With Detail::flows: the flows of all jobs, in the order of their start.
  std::vector<FlowRecord> flows;
  std::optional<PacketResults> packets;
  /// More has waited at some switch's port than a real one holds.
  bool has_outgrown_buffers = false;
  /// With Detail::links: those of the GPUs.
  std::vector<GpuLinkUse> gpu_links;
  /// The sum over the ranks of the time in each step; see World::account_step.
  std::vector<double> in_steps_us;
  /// With Detail::critical_path.
  PathRecord path_record;

  Time slowest() const { return std::ranges::max(finished); }
};

}  // namespace hopcast
