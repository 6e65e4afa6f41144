#include "validation/comparison/harness.hpp"

#include <bit>
#include <numeric>

#include "protocols/collectives/collective.hpp"
#include "protocols/runtime/world.hpp"
#include "scenarios/results/launch.hpp"

namespace hopcast {
namespace {

/// A rough count of one iteration's messages, whichever algorithm runs.
double messages_in(const Experiment& experiment) {
  const double ranks = experiment.ranks;
  const std::optional<Collective> operation = experiment.collective();
  if (operation && !is_sized_by_block(*operation)) {
    constexpr double segment = 8192;
    return ranks * (std::bit_width(static_cast<unsigned>(experiment.ranks)) +
                    static_cast<double>(experiment.size.count()) / segment);
  }
  return ranks * (operation ? ranks : static_cast<double>(experiment.count("steps", experiment.window())));
}

/// The first iteration starts from rest, which a benchmark's do not. That matters only where they are short.
bool needs_warm_up(const Experiment& experiment) {
  constexpr double few_messages = 2048;
  return experiment.method != Method::once && messages_in(experiment) <= few_messages;
}

/// A loop is in its steady state only once it has used up what a shaper had saved. That takes longer than the
/// burst's own bytes, since the shaper goes on saving.
int rounds_in_burst(const Experiment& experiment, const Wire& link) {
  const Bytes round = (experiment.size + link.header + Bytes(1)) * experiment.window();
  return experiment.method == Method::loop ? static_cast<int>(std::min(4 * link.burst / round, 128.0)) : 0;
}

class Harness {
 public:
  Harness(const Experiment& experiment, const Scenario& scenario, Time one_way)
      : experiment_(experiment),
        workload_(*scenario.work.workload),
        one_way_(one_way),
        barrier_({}, experiment.ranks),
        spent_(experiment.ranks),
        rounds_in_burst_(rounds_in_burst(experiment, scenario.machine.model.link)) {
    for (const BackgroundJob& job : scenario.background) {
      background_.push_back({job.work.workload->program(), job.ranks, job.lead, job.pause});
    }
  }

  Outcome run(const Machine& machine, const MpiSettings& mpi, const Detail& detail) {
    Outcome outcome =
        World(machine, mpi, experiment_.ranks, detail)
            .run([this](Communicator& comm) { return iterate(comm); }, background_, seconds(3600));
    outcome.finished = spent_;
    return outcome;
  }

 private:
  Task iterate(Communicator& comm) {
    if (const int half = comm.size() / 2; one_way_ > Time() && comm.rank() % half >= half / 2) {
      co_await comm.compute(one_way_);
    }
    RandomStream phases(comm.world().machine().seed, "phases");
    const bool warms_up = needs_warm_up(experiment_);
    // Beside another job, an iteration's time depends on where that job is in its own round.
    const int repeats = background_.empty() ? 2 : 32;
    const int timed = warms_up ? repeats : 1;
    for (int iteration = warms_up ? -1 - rounds_in_burst_ : 0; iteration < timed; ++iteration) {
      if (!background_.empty() && iteration > 0) {
        // Simulated jobs would fall into step, which real ones do not, so each iteration starts in another
        // phase.
        co_await comm.compute(spent_[0].scaled(phases.uniform() * timed / iteration));
      }
      if (experiment_.method == Method::barrier) {
        co_await run_collective(comm, barrier_);
        comm.set_working_set(Bytes());
      }
      const Time start = comm.now();
      co_await workload_.run(comm);
      spent_[comm.rank()] += iteration < 0 ? Time() : (comm.now() - start - workload_.head_start()) / timed;
    }
  }

  const Experiment& experiment_;
  const Workload& workload_;
  Time one_way_;
  Layout barrier_;
  std::vector<Time> spent_;
  int rounds_in_burst_;
  std::vector<Background> background_;
};

}  // namespace

Prediction predict(const Experiment& experiment, const Scenario& scenario, const Machine& machine,
                   const MpiSettings& mpi) {
  const Workload& workload = *scenario.work.workload;
  const auto run = [&](const Experiment& variant, Time one_way) {
    return launch(machine, variant.ranks, workload.has_independent_ranks(), {}, [&](const Detail& detail) {
      return Harness(variant, scenario, one_way).run(machine, mpi, detail);
    });
  };
  // Pairs that never synchronise drift apart until they use both directions of the link. We assume that they
  // have, so half of them start one message late.
  Time one_way;
  if (experiment.traits().times_latency && experiment.method == Method::loop && experiment.ranks > 3) {
    Experiment in_step = experiment;
    in_step.method = Method::once;
    one_way = run(in_step, {}).slowest() / 4;
  }
  // A root that shifts must first end the last iteration, so we assume that iterations do not overlap.
  Experiment how = experiment;
  how.method = experiment.shifts_root && how.method == Method::loop ? Method::once : how.method;
  const Outcome outcome = run(how, one_way);

  std::vector<double> times;
  for (int rank = 0; rank < experiment.ranks; ++rank) {
    if (const std::optional<double> time = workload.reported_time(rank, outcome)) {
      times.push_back(*time);
    }
  }
  Prediction prediction{{std::ranges::min(times),
                         std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size()),
                         std::ranges::max(times)},
                        {},
                        outcome.messages,
                        calibration_caveat(scenario, outcome)};
  if (experiment.shifts_root) {
    // Every rank plays every part in turn, so all report the same. Without a barrier, that includes waiting.
    prediction.times.fill(prediction.time(how.method == Method::barrier ? Statistic::mean : Statistic::max));
  }
  for (const AlgorithmUse& use : outcome.algorithms) {
    if (!use.is_step && use.operation == experiment.benchmark) {
      prediction.algorithm = use.algorithm;
    }
  }
  return prediction;
}

}  // namespace hopcast
