#include "scenarios/results/job.hpp"

#include "protocols/collectives/collective.hpp"
#include "scenarios/results/launch.hpp"
#include "sim/units/error.hpp"

namespace hopcast {
namespace {

struct Iterations {
  int untimed = 0;
  int timed = 1;
  /// The pairs from this one on start late, by `drift`.
  int first_late = 0;
  Time drift;
  /// Simulated jobs would fall into step, which real ones do not, so each barrier starts in another phase.
  bool shifts_phase = false;
};

/// The loop of a benchmark around a workload.
class BenchmarkLoop {
 public:
  BenchmarkLoop(const ChosenWorkload& work, int ranks, const Iterations& iterations)
      : work_(work), iterations_(iterations), barrier_({}, ranks), spent_(ranks) {}

  Outcome run(World& world, const Neighbours& neighbours) {
    Outcome outcome = world.run([this](Communicator& comm) { return iterate(comm); }, neighbours.jobs,
                                neighbours.time_limit);
    outcome.finished = std::move(spent_);
    return outcome;
  }

 private:
  /// The barrier counts as a step of the workload, and its messages as control messages.
  Task barrier(const Communicator& comm) const {
    comm.set_working_set(Bytes());
    Call call = barrier_.call(comm.rank(), 0);
    call.is_step = true;
    return perform(comm.for_control().next_collective(), call);
  }

  Task iterate(Communicator& comm) {
    if (const int half = comm.size() / 2;
        iterations_.drift > Time() && comm.rank() % half >= iterations_.first_late) {
      co_await comm.compute(iterations_.drift);
    }
    RandomStream phases(comm.world().machine().seed, "phases");
    const int timed = iterations_.timed;
    for (int iteration = -iterations_.untimed; iteration < timed; ++iteration) {
      if (iterations_.shifts_phase && iteration > 0) {
        co_await comm.compute(spent_[0].scaled(phases.uniform() * timed / iteration));
      }
      if (work_.method == Method::barrier) {
        co_await barrier(comm);
      }
      const Time start = comm.now() + work_.workload->head_start();
      co_await work_.workload->run(comm);
      spent_[comm.rank()] += iteration < 0 ? Time() : (comm.now() - start) / timed;
    }
  }

  const ChosenWorkload& work_;
  Iterations iterations_;
  Layout barrier_;
  std::vector<Time> spent_;
};

/// A loop is in its steady state only once it has used up what a shaper had saved. That takes longer than the
/// burst's own bytes, since the shaper goes on saving.
int rounds_in_burst(const Outcome& by_rank, const Wire& link) {
  Bytes round(1);
  for (const auto& rank : by_rank.ranks) {
    round = std::max(round, rank.bytes + (link.header + Bytes(1)) * rank.messages);
  }
  return static_cast<int>(std::min(4 * link.burst / round, 128.0));
}

Iterations iterations_after(const Outcome& first, const ChosenWorkload& work, bool has_neighbours) {
  Iterations iterations{.shifts_phase = has_neighbours && work.method == Method::barrier};
  if (is_repeated(work.method, first)) {
    iterations.untimed = 1;
    // Beside another job, an iteration's time depends on where that job is in its own round.
    iterations.timed = has_neighbours ? 128 : 2;
  }
  // Pairs that never synchronise drift apart until they use both directions of the link. We assume that they
  // have, so half of them start a quarter of a round trip late.
  const auto pairs = std::ranges::count_if(first.finished, [](Time time) { return time > Time(); }) / 2;
  if (work.method == Method::loop && work.workload->times_latency() && pairs > 1) {
    iterations.first_late = static_cast<int>(pairs / 2);
    iterations.drift = first.slowest() / 4;
  }
  return iterations;
}

/// Where packets are dropped, a few iterations wait for a timeout and take far longer than the rest. A mean
/// then needs hundreds, but gets no more than fit in some millions of packets.
int iterations_for_losses(const Outcome& repeated, const Iterations& iterations) {
  if (!repeated.packets || repeated.packets->counts.drops == 0) {
    return 0;
  }
  const std::int64_t in_each = repeated.packets->packets / (iterations.untimed + iterations.timed) + 1;
  return static_cast<int>(std::min<std::int64_t>(2'000'000 / in_each, 512));
}

}  // namespace

bool is_repeated(Method method, const Outcome& first) {
  constexpr std::int64_t few_messages = 2048;
  return first.messages <= few_messages || (method == Method::loop && !first.algorithms.empty());
}

JobOutcome run_job(Machine machine, const MpiSettings& mpi, const ChosenWorkload& work, int ranks,
                   const Detail& detail, const Neighbours& neighbours) {
  const Workload& workload = *work.workload;
  if (!workload.feels_skew()) {
    machine.noise.skew = Time();
  }
  const auto in_world = [&](const Detail& wanted, const auto& run) {
    return launch(machine, ranks, workload.has_independent_ranks(), wanted, [&](const Detail& own) {
      World world(machine, mpi, ranks, own);
      return run(world);
    });
  };
  if (work.method == Method::once) {
    return {workload.measure([&](const Program& program) {
      return in_world(
          detail, [&](World& world) { return world.run(program, neighbours.jobs, neighbours.time_limit); });
    })};
  }
  if (detail.critical_path) {
    throw InputError("a mean over iterations has no critical path; set workload.method to once");
  }
  const auto loop = [&](const Detail& wanted, const Iterations& iterations) {
    return in_world(
        wanted, [&](World& world) { return BenchmarkLoop(work, ranks, iterations).run(world, neighbours); });
  };
  JobOutcome job{{loop(detail, {})}};
  Iterations iterations = iterations_after(job.outcome, work, !neighbours.jobs.empty());
  if (iterations.untimed > 0 && work.method == Method::loop && machine.link.burst > Bytes()) {
    iterations.untimed += rounds_in_burst(loop({.ranks = true}, {}), machine.link);
  }
  if (iterations.untimed > 0 || iterations.drift > Time()) {
    Outcome repeated = loop({}, iterations);
    if (const int wanted = iterations_for_losses(repeated, iterations); wanted > iterations.timed) {
      iterations.timed = wanted;
      repeated = loop({}, iterations);
    }
    if (repeated.packets) {
      repeated.packets->ports = std::move(job.outcome.packets->ports);
      repeated.packets->duration = job.outcome.packets->duration;
      job.outcome.packets = std::move(repeated.packets);
    }
    job.outcome.finished = std::move(repeated.finished);
    job.all_messages = repeated.messages;
  }
  return job;
}

}  // namespace hopcast
