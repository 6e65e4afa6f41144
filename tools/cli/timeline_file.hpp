#pragma once

#include <string>

#include "scenarios/sweeps/run.hpp"

namespace hopcast {

/// The flags of a timeline, as the user typed them.
struct TimelineOptions {
  std::string file;
  std::string ranks;
  std::string from;
  std::string to;

  /// Nothing without a file. Throws InputError, so that a long run does not end in vain.
  std::optional<TimelineScope> scope(const ScenarioSet& scenarios) const;
  /// As Chrome's trace events, which Perfetto opens; if there is a file.
  void write(const ScenarioSet& scenarios, const Timeline& timeline, std::vector<std::string>& notes) const;
};

}  // namespace hopcast
