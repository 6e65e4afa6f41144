#pragma once

#include "protocols/runtime/outcome.hpp"
#include "scenarios/results/result.hpp"

namespace hopcast {

// Each is empty unless the run recorded that detail.

/// A row for each link that was used, the busiest first.
std::vector<NamedCells> by_link(const Machine& machine, const Outcome& outcome);
std::vector<NamedCells> by_rank(const Machine& machine, const Outcome& outcome);
/// Of the rank, with its parts scaled to the time that is reported.
CriticalPath critical_path(const Outcome& outcome, int rank, double time_us);

}  // namespace hopcast
