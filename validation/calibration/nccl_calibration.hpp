#pragma once

#include "validation/calibration/calibration.hpp"
#include "validation/calibration/state.hpp"

namespace hopcast {

/// Calibrates a machine with GPUs on measurements of NCCL alone. `state` has what the user knows, and the
/// notes so far.
Calibration calibrate_nccl(CalibrationState& state, std::span<const Measurement> measurements);

/// Learns the stalls of the calls between nodes that are far slower than the model has them.
void learn_stalls(CalibrationState& state, const Cases& between_nodes);

// The costs that it fits, each unless the user has given it.

/// Those that one node shows.
std::vector<FitParameter> gpu_knobs(const CalibrationState& state);
/// Those that only show between nodes.
std::vector<FitParameter> proxy_knobs(const CalibrationState& state);

}  // namespace hopcast
