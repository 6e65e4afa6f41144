#include "scenarios/run.hpp"

#include <atomic>
#include <thread>

#include "protocols/deadlock.hpp"
#include "scenarios/scenario.hpp"

namespace hopcast {
namespace {

Outcome run_once(const Scenario& scenario, const MpiSettings& mpi) {
  const Workload& workload = *scenario.work.workload;
  return World(scenario.machine.model, mpi)
      .run([&](Communicator& comm) { return workload.run(comm); }, scenario.ranks);
}

/// The eager limit is the cause if the same run gets past its deadlock with every message eager.
bool eager_limit_is_the_cause(const Scenario& scenario) {
  MpiSettings all_eager = scenario.mpi;
  all_eager.eager_limit = Bytes::max();
  try {
    run_once(scenario, all_eager);
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

std::string place_of(const ScenarioSet& scenarios, std::size_t point) {
  const std::string keys = scenarios.describe(point);
  return keys.empty() ? keys : "at " + keys;
}

Result run_point(const ScenarioSet& scenarios, std::size_t point) {
  const std::string place = place_of(scenarios, point);
  try {
    Result result = in_context(place, [&] { return simulate(scenarios.scenario(point)); });
    result.parameters = scenarios.parameters(point);
    return result;
  } catch (const Deadlock& deadlock) {
    throw Deadlock(place + (place.empty() ? "" : ": ") + deadlock.what());
  }
}

}  // namespace

Result simulate(const Scenario& scenario) {
  try {
    const Outcome outcome = run_once(scenario, scenario.mpi);
    Result result{.time_us = outcome.slowest().microseconds(),
                  .messages = outcome.messages,
                  .bytes = outcome.bytes,
                  .notes = scenario.notes};
    scenario.work.workload->report(outcome, result);
    return result;
  } catch (const Deadlock& deadlock) {
    if (!deadlock.longest_rendezvous() || !eager_limit_is_the_cause(scenario)) {
      throw;
    }
    throw Deadlock(fmt::format(
        "{}\nThe cause is the eager limit: a send of {} B is above mpi.eager_limit ({} B), so it "
        "waits for its receive. Post the receive first, or raise the limit.",
        deadlock.what(), deadlock.longest_rendezvous()->count(), scenario.mpi.eager_limit.count()));
  }
}

std::vector<std::string> check(const ScenarioSet& scenarios) {
  std::vector<std::string> notes;
  for (std::size_t point = 0; point < scenarios.size(); ++point) {
    // A fault at the first point is most likely common to all.
    const Scenario scenario =
        in_context(point == 0 ? "" : place_of(scenarios, point), [&] { return scenarios.scenario(point); });
    notes.insert(notes.end(), scenario.notes.begin(), scenario.notes.end());
  }
  return notes;
}

std::vector<Result> run(const ScenarioSet& scenarios, int threads) {
  check(scenarios);
  std::vector<Result> results(scenarios.size());
  std::vector<std::exception_ptr> errors(scenarios.size());
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    for (std::size_t point = next++; point < results.size(); point = next++) {
      try {
        results[point] = run_point(scenarios, point);
      } catch (...) {
        errors[point] = std::current_exception();
        next = results.size();
      }
    }
  };
  {
    std::vector<std::jthread> helpers(std::min<std::size_t>(std::max(threads, 1), results.size()) - 1);
    std::ranges::generate(helpers, [&] { return std::jthread(work); });
    work();
  }
  for (const std::exception_ptr& error : errors) {
    if (error) {
      std::rethrow_exception(error);
    }
  }
  return results;
}

}  // namespace hopcast
