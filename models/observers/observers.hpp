#pragma once

#include "models/observers/critical_path.hpp"
#include "models/observers/timeline.hpp"

namespace hopcast {

/// The observers of a run: its critical path and its timeline. An ordinary run has neither.
struct Observers {
  std::optional<CriticalPathTracker> trail;
  std::optional<TimelineLog> log;

  bool any() const { return trail || log; }
};

}  // namespace hopcast
