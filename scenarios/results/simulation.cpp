#include "scenarios/results/simulation.hpp"

#include "protocols/runtime/deadlock.hpp"
#include "scenarios/format/scenario.hpp"
#include "scenarios/results/job.hpp"
#include "scenarios/results/summary.hpp"
#include "scenarios/uncertainty/assessment.hpp"

namespace hopcast {
namespace {

/// The eager limit is the cause if the same run gets past its deadlock with every message eager.
bool eager_limit_is_the_cause(const Scenario& scenario) {
  MpiSettings all_eager = scenario.mpi;
  all_eager.set_eager_limits(Bytes::max());
  try {
    run_job(scenario.machine.model, all_eager, scenario.work, scenario.ranks);
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

/// The key and the value of the eager limit that applies to `send`.
std::pair<const char*, Bytes> eager_limit_of(const Scenario& scenario, const Deadlock::Send& send) {
  const Machine& machine = scenario.machine.model;
  if (machine.crosses_sites(send.source, send.destination)) {
    return {"mpi.wan_eager_limit", *scenario.mpi.wan_eager_limit};
  }
  const EagerLimits limits = scenario.mpi.limits_at(machine.site_of(send.source));
  const auto usual = send.local && limits.shared_memory
                         ? std::pair("mpi.shared_memory_eager_limit", *limits.shared_memory)
                         : std::pair("mpi.eager_limit", limits.network);
  const std::optional<Bytes>& lower = scenario.mpi.nonblocking_eager_limit;
  return lower && send.size <= usual.second ? std::pair("mpi.nonblocking_eager_limit", *lower) : usual;
}

WorkloadOutcome run_alone(const Scenario& scenario, const Detail& detail) {
  const MpiSettings& mpi = scenario.mpi;
  try {
    return run_job(scenario.machine.model, mpi, scenario.work, scenario.ranks, detail);
  } catch (const Deadlock& deadlock) {
    const std::optional<Deadlock::Send> send = deadlock.longest_rendezvous();
    if (!send || !eager_limit_is_the_cause(scenario)) {
      throw;
    }
    const auto [key, limit] = eager_limit_of(scenario, *send);
    throw Deadlock(
        fmt::format("{}\nThe cause is the eager limit: a send of {} B is above {} ({} B), so it "
                    "waits for its receive. Post the receive first, or raise the limit.",
                    deadlock.what(), send->size.count(), key, limit.count()));
  }
}

WorkloadOutcome run_with_background(const Scenario& scenario, Time alone, const Detail& detail) {
  const Machine& machine = scenario.machine.model;
  std::vector<Background> jobs;
  auto first = machine.seats.begin() + scenario.ranks;
  for (const BackgroundJob& job : scenario.background) {
    // A round on its own shows a deadlock, which among the others would only leave the fabric quiet.
    Machine own = machine;
    own.seats.assign(first, first + job.ranks);
    own.noise = {};
    run_job(own, scenario.mpi, job.work, job.ranks);
    first += job.ranks;
    jobs.push_back({job.work.workload->program(), job.ranks, job.lead, job.pause});
  }
  const Time time_limit = std::min(alone, seconds(300)) * 10'000 + alone + seconds(1);
  return run_job(machine, scenario.mpi, scenario.work, scenario.ranks, detail, {jobs, time_limit});
}

}  // namespace

std::optional<Result> verify(const Scenario& scenario) {
  Machine machine = scenario.machine.model;
  machine.engine = EngineKind::native;
  MpiSettings by_rendezvous = scenario.mpi;
  by_rendezvous.set_eager_limits(Bytes(-1));
  std::optional<Outcome> outcome;
  for (const auto& [mpi, skew] :
       {std::pair(by_rendezvous, Time()), {scenario.mpi, seconds(1)}, {scenario.mpi, Time()}}) {
    machine.noise.skew = skew;
    World world(machine, mpi, scenario.ranks);
    outcome = scenario.work.workload->verify(world);
  }
  return outcome ? std::optional(result_of(scenario, {*outcome})) : std::nullopt;
}

SimulatedPoint simulate_job(const Scenario& scenario, const Detail& detail) {
  WorkloadOutcome alone = run_alone(scenario, scenario.background.empty() ? detail : Detail());
  if (scenario.background.empty()) {
    return {result_of(scenario, alone), std::move(alone.outcome)};
  }
  WorkloadOutcome crowded = run_with_background(scenario, alone.outcome.duration, detail);
  SimulatedPoint point{result_of(scenario, crowded), std::move(crowded.outcome)};
  point.result.time_alone_us = result_of(scenario, alone).time_us;
  return point;
}

double change_under(const Scenario& varied, double time_us) {
  return change_from(time_us, [&varied] { return simulate_job(varied).result.time_us; });
}

void add_interval(const Scenario& scenario, SimulatedPoint& point) {
  const double time_us = point.result.time_us;
  point.result.uncertainty = assess(
      scenario, point.outcome, [time_us](const Scenario& varied) { return change_under(varied, time_us); });
}

Result simulate(const Scenario& scenario, const Detail& detail) {
  SimulatedPoint point = simulate_job(scenario, detail);
  add_interval(scenario, point);
  return std::move(point.result);
}

}  // namespace hopcast
