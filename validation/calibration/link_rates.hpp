#pragma once

#include <span>
#include <string>
#include <vector>

#include "validation/comparison/setup.hpp"
#include "validation/readers/measurement.hpp"

namespace hopcast {

/// The rails and the link bound what a fit can reach, so this changes them where they contradict what was
/// measured. Keys that are `known` stay as they are. Each change gets a note.
void admit_rates(Setup& setup, const Setup& known, std::span<const Measurement> measurements,
                 std::vector<std::string>& notes);

}  // namespace hopcast
