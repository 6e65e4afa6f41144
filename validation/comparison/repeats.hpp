#pragma once

#include <span>
#include <string>
#include <vector>

#include "validation/readers/measurement.hpp"

namespace hopcast {

/// Warnings about runs that pass for repeats of one experiment, but differ about twofold or more at a quarter
/// of their sizes, as when one was given the other's nodes. Each names both runs' files and lines.
std::vector<std::string> unlike_repeats(std::span<const Measurement> measurements);

}  // namespace hopcast
