#pragma once

#include <map>
#include <utility>

#include "scenarios/traces/recorder.hpp"

namespace hopcast {

/// One rank's probes that found a message. Each stands as a poll until a receive tells what it waited for.
class Otf2Probes {
 public:
  /// Steps, by their numbers.
  using Steps = std::vector<std::int64_t>;

  Otf2Probes(Recorder& recorder, int rank) : recorder_(recorder), rank_(rank) {}

  /// Our tracer says what a probe found.
  void found(std::int64_t step, int source, Tag tag) { found_[{source, tag}].push_back(step); }
  /// Score-P does not, so it is taken to be for the next receive that is posted.
  void found_something(std::int64_t step);
  /// Returns those that are for it.
  Steps receive_is_posted() { return std::exchange(unknown_, {}); }
  void received(std::int64_t number, const TraceStep& receive, Steps own);

 private:
  Recorder& recorder_;
  int rank_;
  std::map<std::pair<int, Tag>, Steps> found_;
  Steps unknown_;
};

}  // namespace hopcast
