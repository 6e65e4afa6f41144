#pragma once

#include "scenarios/format/file_cache.hpp"
#include "scenarios/machine/settings.hpp"

namespace hopcast {

/// What the jobs ask of the machine.
struct Demand {
  /// The number of ranks, if a trace fixes it.
  std::optional<int> ranks;
  int rails = 1;
  /// Nodes for background jobs, in addition to `machine.nodes`.
  int added_nodes = 0;
};

/// Settles the counts of nodes and rails, and builds the fabrics. Returns notes for the user.
std::vector<std::string> assemble(MachineSettings& machine, const Demand& demand, FileCache& files);

/// The rate of a cable that has none of its own.
Rate usual_rate(const Cluster& cluster);

/// Throws InputError if `count` of `what` are more than `limit`.
void check_count(std::string_view what, std::int64_t count, std::int64_t limit);

}  // namespace hopcast
