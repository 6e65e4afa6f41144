#pragma once

#include "protocols/runtime/outcome.hpp"
#include "scenarios/results/result.hpp"

namespace hopcast {

/// The fabric in few enough parts to draw; empty if the run has not measured its links.
///
/// Nodes have level 0, and a switch's level is its distance from them. A crowded level is folded: nodes by
/// their switch, and switches by their group or into runs. Each line is an edge, with `from`, `to`, the
/// `from_level` and `to_level`, the number of `cables` that it stands for, and the `utilisation` of their
/// busiest link.
std::vector<NamedCells> fabric_picture(const Machine& machine, const Outcome& outcome);

}  // namespace hopcast
