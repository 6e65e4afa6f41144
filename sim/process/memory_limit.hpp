#pragma once

#include "sim/units/quantities.hpp"

namespace hopcast {

/// The most memory that this process can have: the least of the computer's memory, its own limit on address
/// space, and the limits of its control groups (version 2), by which batch systems and containers confine a
/// job.
Bytes memory_limit();

}  // namespace hopcast
