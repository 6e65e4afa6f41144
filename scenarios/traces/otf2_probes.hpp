#pragma once

#include <map>
#include <utility>

#include "scenarios/traces/recorder.hpp"

namespace hopcast {

/// One rank's probes that found a message. Each stands as a poll until a receive tells what it waited for.
class Otf2Probes {
 public:
  /// Step numbers, as Recorder::add returns them.
  using Steps = std::vector<std::int64_t>;

  Otf2Probes(Recorder& recorder, int rank) : recorder_(recorder), rank_(rank) {}

  /// Records a probe whose source and tag are known, as they are from Hopcast's tracer.
  void found(std::int64_t step, int source, Tag tag) { found_[{source, tag}].push_back(step); }
  /// Records a probe from Score-P, which omits what it found. It is taken to be for the next receive posted.
  void found_something(std::int64_t step);
  /// Returns the probes of unknown result that belong to the receive now being posted.
  Steps receive_is_posted() { return std::exchange(unknown_, {}); }
  void received(std::int64_t number, const TraceStep& receive, Steps own);

 private:
  Recorder& recorder_;
  int rank_;
  std::map<std::pair<int, Tag>, Steps> found_;
  Steps unknown_;
};

}  // namespace hopcast
