#pragma once

#include "scenarios/traces/otf2_archive.hpp"

namespace hopcast {

/// Reads a location that is no rank's main thread: another thread, a GPU's stream or a metric. Throws
/// InputError if it is cut off or communicates through MPI.
void check_otf2_thread(const Otf2Archive& archive, OTF2_LocationRef location);

}  // namespace hopcast
