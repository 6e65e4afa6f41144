#pragma once

#include "models/loggp.hpp"
#include "scenarios/format/parameter.hpp"

namespace hopcast {

/// The key `loggp`: one set of values, or a list of them by size.
Parameter declare_loggp(LogGPTable& table, std::string help);

}  // namespace hopcast
