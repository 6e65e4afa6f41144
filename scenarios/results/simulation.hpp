#pragma once

#include "protocols/runtime/outcome.hpp"
#include "scenarios/results/result.hpp"

namespace hopcast {

struct Scenario;

/// Simulates one repetition of one point. Throws InputError or Deadlock.
Result simulate(const Scenario& scenario, const Detail& detail = {});

/// Runs a collective under the checker three times: all by rendezvous, with skewed arrival, and as given.
/// Returns nothing for other workloads. Throws InputError, Deadlock or WrongResult.
std::optional<Result> verify(const Scenario& scenario);

}  // namespace hopcast
