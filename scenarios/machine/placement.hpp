#pragma once

#include <span>

#include "scenarios/machine/settings.hpp"

namespace hopcast {

/// Where a background job runs: on nodes added for it, on named ones, or else on those of the timed job.
struct JobAllocation {
  std::optional<int> nodes;
  std::vector<std::string> hosts;
  int ranks_per_node = 1;
};

/// Places the timed job's ranks, then each background job's, on the built fabric, and returns each job's rank
/// count. `ranks` is given for a trace. Throws InputError, also if a job's nodes cannot reach each other.
std::vector<int> place_ranks(MachineSettings& machine, std::optional<int> ranks,
                             std::span<const JobAllocation> background);

}  // namespace hopcast
