#pragma once

#include "validation/calibration.hpp"
#include "validation/calibration/workbench.hpp"

namespace hopcast {

/// `scenario` with the fitted model in it, as a file that needs no preset, and where each value is from.
Calibration write_up(const Workbench& bench, Scenario scenario);

}  // namespace hopcast
