#pragma once

#include "models/timeline.hpp"
#include "models/trail.hpp"

namespace hopcast {

/// What follows a run from outside. An ordinary run has neither.
struct Watchers {
  std::optional<Trail> trail;
  std::optional<TimelineLog> log;

  bool any() const { return trail || log; }
};

}  // namespace hopcast
