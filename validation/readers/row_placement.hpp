#pragma once

#include "validation/readers/import.hpp"
#include "validation/readers/log.hpp"

namespace hopcast {

/// Gives each row its nodes and ranks, from what the log says and what the user does. Throws InputError if
/// those leave something open, or contradict each other.
void place_rows(LogTable& table, const Source& source);

}  // namespace hopcast
