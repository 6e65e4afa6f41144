#pragma once

#include "scenarios/format/scenario.hpp"

namespace hopcast {

/// What a user is told of a run: its columns, and notes on the keys that had no effect.
Result result_of(const Scenario& scenario, const WorkloadOutcome& measured);

}  // namespace hopcast
