#pragma once

#include <functional>

#include "protocols/runtime/outcome.hpp"

namespace hopcast {

/// Builds a World with the given Detail and runs it. Each call must start from rest.
using Simulation = std::function<Outcome(const Detail&)>;

/// Runs a simulation in the way that suits it. If its ranks are independent (see Workload), a dry run gives
/// its progress, and a large one is divided into partitions, or run again undivided if it then needs one
/// thread. Throws InputError if it would not fit in memory.
Outcome launch(const Machine& machine, int ranks, bool has_independent_ranks, Detail detail,
               const Simulation& simulation);

}  // namespace hopcast
