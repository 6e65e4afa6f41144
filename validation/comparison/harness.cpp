#include "validation/comparison/harness.hpp"

#include <bit>
#include <numeric>

#include "protocols/collectives/collective.hpp"
#include "protocols/runtime/world.hpp"
#include "scenarios/results/isolation.hpp"

namespace hopcast {
namespace {

struct Volume {
  double messages;
  double bytes;
};

/// A rough count of one iteration's messages and bytes, whichever algorithm runs.
Volume volume_of(const Experiment& experiment) {
  const double ranks = experiment.ranks;
  const auto size = static_cast<double>(experiment.size.count());
  const std::optional<Collective> operation = experiment.collective();
  if (operation && !is_sized_by_block(*operation)) {
    constexpr double segment = 8192;
    return {ranks * (std::bit_width(static_cast<unsigned>(experiment.ranks)) + size / segment),
            2 * ranks * size};
  }
  const double each = operation ? ranks : static_cast<double>(experiment.count("steps", experiment.window()));
  return {ranks * each, ranks * each * size};
}

/// The first iteration starts from rest, which a benchmark's do not. That matters only where they are short.
bool needs_warm_up(const Experiment& experiment) {
  constexpr double few_messages = 2048;
  return experiment.method != Method::once && volume_of(experiment).messages <= few_messages;
}

class Harness {
 public:
  Harness(const Experiment& experiment, const Workload& workload, Time one_way)
      : experiment_(experiment),
        workload_(workload),
        one_way_(one_way),
        barrier_({}, experiment.ranks),
        spent_(experiment.ranks) {}

  Outcome run(const Machine& machine, const MpiSettings& mpi) {
    Outcome outcome =
        World(machine, mpi, experiment_.ranks).run([this](Communicator& comm) { return iterate(comm); });
    outcome.finished = spent_;
    return outcome;
  }

 private:
  Task iterate(Communicator& comm) {
    if (const int half = comm.size() / 2; one_way_ > Time() && comm.rank() % half >= half / 2) {
      co_await comm.compute(one_way_);
    }
    const bool warms_up = needs_warm_up(experiment_);
    const int timed = warms_up ? 2 : 1;
    for (int iteration = warms_up ? -1 : 0; iteration < timed; ++iteration) {
      if (experiment_.method == Method::barrier) {
        co_await run_collective(comm, barrier_);
        comm.set_working_set(Bytes());
      }
      const Time start = comm.now();
      co_await workload_.run(comm);
      spent_[comm.rank()] += iteration < 0 ? Time() : (comm.now() - start) / timed;
    }
  }

  const Experiment& experiment_;
  const Workload& workload_;
  Time one_way_;
  Layout barrier_;
  std::vector<Time> spent_;
};

}  // namespace

Prediction predict(const Experiment& experiment, const Scenario& scenario, Machine machine,
                   const MpiSettings& mpi, std::int64_t most_chunks) {
  const double chunk = volume_of(experiment).bytes / static_cast<double>(most_chunks);
  machine.chunk = std::max(machine.chunk, Bytes(static_cast<std::int64_t>(std::min(chunk, 1e12))));
  const Workload& workload = *scenario.work.workload;
  const auto run = [&](const Experiment& variant, Time one_way) {
    return run_on(machine.engine, [&] { return Harness(variant, workload, one_way).run(machine, mpi); });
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
