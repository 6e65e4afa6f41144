#pragma once

#include <string>

#include "models/machine/machine.hpp"

namespace hopcast {

/// Describes a machine's network to network.sh, with the links and the routes that a simulation of it has.
/// Each line is a call of one of that script's functions, with numbers alone as its arguments.
/// Throws InputError for a machine that a testbed cannot be.
std::string testbed_plan(Machine machine);

}  // namespace hopcast
