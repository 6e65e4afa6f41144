#pragma once

#include "scenarios/traces/schedule.hpp"

namespace hopcast {

/// Schedgen writes a collective as sends and receives with tags from 1,000,000 up. In the traced program
/// MPI_ANY_TAG could not match those, so this marks them as `collective`. It marks a tag only where each of
/// its messages has a receive that names it, so that a wildcard which took one would cause a deadlock.
void mark_collective_steps(Schedule& schedule);

}  // namespace hopcast
