#pragma once

#include "validation/calibration/calibration.hpp"
#include "validation/calibration/state.hpp"

namespace hopcast {

/// `scenario` with the fitted model in it, as a file that needs no preset, and where each value is from.
Calibration write_up(const CalibrationState& state, Scenario scenario);

}  // namespace hopcast
