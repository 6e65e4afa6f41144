#pragma once

#include "protocols/runtime/outcome.hpp"
#include "scenarios/results/result.hpp"

namespace hopcast {

struct Scenario;

/// Simulates one repetition of one point. Throws InputError or Deadlock.
Result simulate(const Scenario& scenario, const Detail& detail = {});

/// The same without an interval, but with what the job did.
struct SimulatedPoint {
  Result result;
  Outcome outcome;
};
SimulatedPoint simulate_job(const Scenario& scenario, const Detail& detail = {});

/// The change of the time's logarithm from `time_us` under another scenario; see `change_from`.
double change_under(const Scenario& varied, double time_us);

/// Runs a collective under the checker three times: all by rendezvous, with skewed arrival, and as given.
/// Returns nothing for other workloads. Throws InputError, Deadlock or WrongResult.
std::optional<Result> verify(const Scenario& scenario);

/// Gives the point's result its uncertainty.
void add_interval(const Scenario& scenario, SimulatedPoint& point);

}  // namespace hopcast
