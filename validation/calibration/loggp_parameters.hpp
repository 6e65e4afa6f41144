#pragma once

#include <vector>

#include "validation/calibration/state.hpp"

namespace hopcast {

// Knobs count in picoseconds, and in picoseconds for each byte.

double picoseconds_in(Time time);

/// What the measurements can tell of o.
enum class Overheads : std::uint8_t { equal, unequal, overlapping };

/// Each cost of each range of the path's table, unless the user has given it. A range's costs stick to those
/// of the range before it.
std::vector<FitParameter> range_knobs(const CalibrationState& state, Model model, Path path,
                                      Overheads overheads);

/// Moves time between L and o in all ranges at once, so that a ping-pong takes as long as before.
FitParameter overhead_knob(Model model, Path path, bool copies);

/// g of all ranges at once.
FitParameter gap_knob(const Model& model);

/// Puts the user's own values into each range.
void keep_known(const CalibrationState& state, Model& model, Path path);

}  // namespace hopcast
