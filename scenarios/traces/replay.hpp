#pragma once

#include "protocols/runtime/communicator.hpp"
#include "scenarios/traces/schedule.hpp"
#include "sim/kernel/task.hpp"

namespace hopcast {

/// Runs one rank of a schedule. Each step starts when its prerequisites are met.
/// A schedule has no waits, so the rank polls whenever a core is free.
Task replay(const Schedule& schedule, Communicator& comm, double compute_scale = 1);

}  // namespace hopcast
