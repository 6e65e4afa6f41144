#pragma once

#include "models/machine/loggp.hpp"
#include "scenarios/format/parameter.hpp"

namespace hopcast {

/// Declares a LogGP table: one set of values, or a list of sets by message size.
Parameter declare_loggp(std::string name, LogGPTable& table, std::string help);

/// Throws InputError unless each range but the last has an `up_to`, and those rise.
void check_rising(const auto& ranges) {
  for (std::size_t i = 0; i + 1 < ranges.size(); ++i) {
    if (!ranges[i].up_to) {
      throw InputError(fmt::format("range {} needs \"up_to\", since another follows it", i));
    }
    if (ranges[i + 1].up_to && *ranges[i + 1].up_to <= *ranges[i].up_to) {
      throw InputError(
          fmt::format("\"up_to\" must rise, but {} follows {}", *ranges[i + 1].up_to, *ranges[i].up_to));
    }
  }
}

}  // namespace hopcast
