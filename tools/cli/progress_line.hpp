#pragma once

#include <string>

#include "scenarios/run.hpp"

namespace hopcast {

/// Keeps one line of standard error up to date, and clears it when the last copy goes. It shows nothing
/// unless that is a terminal. `things` is what is counted, such as "points".
OnProgress progress_line(std::string things);

}  // namespace hopcast
