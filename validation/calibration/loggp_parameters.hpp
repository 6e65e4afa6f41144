#pragma once

#include <vector>

#include "validation/calibration/state.hpp"

namespace hopcast {

// Fit parameters are in picoseconds, or in picoseconds per byte.

double picoseconds_in(Time time);

/// How much the measurements show of o: one value, one for each side, or also o_tail.
enum class Overheads : std::uint8_t { equal, unequal, overlapping };

/// A parameter for each cost of each range that the user left open, with the previous range's as its prior.
std::vector<FitParameter> range_knobs(const CalibrationState& state, Model model, Path path,
                                      Overheads overheads);

/// A parameter that moves time between L and o in all ranges, so that a ping-pong takes as long as before.
FitParameter overhead_knob(Model model, Path path, bool copies);

/// A parameter that sets g in all ranges at once.
FitParameter gap_knob(const Model& model);

/// Puts the user's own values into each range.
void keep_known(const CalibrationState& state, Model& model, Path path);

}  // namespace hopcast
