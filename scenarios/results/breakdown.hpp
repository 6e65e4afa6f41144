#pragma once

#include "protocols/runtime/outcome.hpp"
#include "scenarios/results/result.hpp"

namespace hopcast {

// The tables are empty unless the run recorded that detail.

/// A row for each link that was used, the busiest first.
std::vector<NamedCells> by_link(const Machine& machine, const Outcome& outcome);
std::vector<NamedCells> by_rank(const Machine& machine, const Outcome& outcome);
/// The critical path that ends at `rank`, with its parts scaled to add up to `time_us`.
CriticalPath critical_path(const Outcome& outcome, int rank, double time_us);

}  // namespace hopcast
