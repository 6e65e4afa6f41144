#pragma once

#include "validation/calibration/calibration.hpp"
#include "validation/calibration/state.hpp"

namespace hopcast {

/// Writes `scenario` with the fitted model as a file that needs no preset, and says where each value is from.
Calibration write_up(const CalibrationState& state, Scenario scenario);

}  // namespace hopcast
