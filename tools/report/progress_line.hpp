#pragma once

#include <string>

#include "scenarios/sweeps/run.hpp"
#include "sim/process/heartbeat.hpp"

namespace hopcast {

// The functions that these give share one line of standard error. On a terminal they keep it up to date, and
// clear it when the last of them goes.

/// `things` is what is counted, such as "points". Without a terminal it is empty, unless a `heartbeat_line`
/// lives.
OnProgress progress_line(std::string things);

/// Without a terminal, as in a batch job, it writes a line a minute.
HeartbeatListener heartbeat_line();

}  // namespace hopcast
