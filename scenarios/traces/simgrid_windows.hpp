#pragma once

#include "scenarios/traces/simgrid_collectives.hpp"

namespace hopcast {

/// One rank's one-sided calls in a trace of SimGrid, which names no window, and no target of a lock.
class SimgridWindows {
 public:
  /// Takes the rest of the line if `action` is one-sided, and says whether it is. Throws InputError.
  bool read(std::string_view action, SimgridLine& words, const RecordedCall& call);
  /// Adds a flush if an Rput or one of its kin has begun since the last flush.
  void complete_requests(const RecordedCall& call);

  /// Whether a wait or test with this tag is for an Rput or one of its kin.
  static bool is_request_tag(std::int64_t tag);

 private:
  void add(TraceStep step, const RecordedCall& call) const;

  int locks_ = 0;
  bool has_requests_ = false;
};

}  // namespace hopcast
