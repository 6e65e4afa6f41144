#pragma once

#include "scenarios/traces/recorder.hpp"
#include "scenarios/traces/simgrid_line.hpp"

namespace hopcast {

class SimgridRequests;

/// Where a call's steps go.
struct RecordedCall {
  Recorder& recorder;
  int rank;
  int ranks;
  /// The call's index, from Recorder::count_call.
  std::uint16_t kind;
  /// The rank's requests. Without them, only blocking collectives are read.
  SimgridRequests* requests = nullptr;
};

/// Takes the rest of the line if `action` is a collective, and says whether it is. Throws InputError.
bool record_simgrid_collective(std::string_view action, SimgridLine& words, const RecordedCall& call);

}  // namespace hopcast
