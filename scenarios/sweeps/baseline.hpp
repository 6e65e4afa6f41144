#pragma once

#include <span>

#include "scenarios/format/scenario_set.hpp"

namespace hopcast {

using KeyValue = std::pair<std::string, std::string>;

/// Maps each point to its baseline: the point that differs only in having given values for some swept keys.
class Baseline {
 public:
  /// Throws InputError unless each key is swept over its value.
  Baseline(const ScenarioSet& scenarios, std::span<const KeyValue> values);

  bool empty() const { return pins_.empty(); }
  std::size_t of(std::size_t point) const;

 private:
  struct Pin {
    std::size_t stride;
    std::size_t count;
    std::size_t index;
  };

  std::vector<Pin> pins_;
};

}  // namespace hopcast
