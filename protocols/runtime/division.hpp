#pragma once

#include <stdexcept>
#include <string_view>

#include "protocols/runtime/outcome.hpp"
#include "protocols/runtime/settings.hpp"

namespace hopcast {

/// A divided run has reached a feature whose state spans nodes, and must begin again undivided. `what` names
/// the feature.
class NeedsOneThread : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The feature that keeps a run from being divided into partitions, as far as that is known before it starts;
/// empty if there is none. `ranks` are those of the timed job.
std::string_view obstacle_to_division(const Machine& machine, const MpiSettings& settings, int ranks,
                                      const Detail& detail);

}  // namespace hopcast
