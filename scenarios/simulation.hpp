#pragma once

#include "protocols/outcome.hpp"
#include "scenarios/result.hpp"

namespace hopcast {

struct Scenario;

/// Simulates one repetition of one point. Throws InputError or Deadlock.
Result simulate(const Scenario& scenario, Detail detail = {});

}  // namespace hopcast
