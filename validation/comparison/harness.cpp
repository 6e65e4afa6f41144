#include "validation/comparison/harness.hpp"

#include <numeric>

#include "scenarios/results/job.hpp"
#include "scenarios/uncertainty/assessment.hpp"

namespace hopcast {
namespace {

std::pair<Prediction, Outcome> run_benchmark(const Experiment& experiment, const Scenario& scenario,
                                             const Machine& machine, const MpiSettings& mpi) {
  std::vector<Background> background;
  background.reserve(scenario.background.size());
  for (const BackgroundJob& other : scenario.background) {
    background.push_back({other.work.workload->program(), other.ranks, other.lead, other.pause});
  }
  ChosenWorkload work = scenario.work;
  // A root that shifts must first end the last iteration, so we assume that iterations do not overlap.
  work.method =
      experiment.shifts_root && experiment.method == Method::loop ? Method::once : experiment.method;
  JobOutcome job = run_job(machine, mpi, work, experiment.ranks, {}, {background, seconds(3600)});
  const Outcome& outcome = job.outcome;

  std::vector<double> times;
  for (int rank = 0; rank < experiment.ranks; ++rank) {
    if (const std::optional<double> time = work.workload->reported_time(rank, outcome)) {
      times.push_back(*time);
    }
  }
  Prediction prediction{{std::ranges::min(times),
                         std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size()),
                         std::ranges::max(times)},
                        {},
                        job.all_messages,
                        calibration_caveat(scenario, outcome)};
  if (experiment.shifts_root) {
    // Every rank plays every part in turn, so all report the same. Without a barrier, that includes waiting.
    prediction.times.fill(prediction.time(work.method == Method::barrier ? Statistic::mean : Statistic::max));
  }
  for (const AlgorithmUse& use : outcome.algorithms) {
    if (!use.is_step && use.operation == experiment.benchmark) {
      prediction.algorithm = use.algorithm;
      prediction.tuning = use.tuning;
    }
  }
  return {prediction, std::move(job.outcome)};
}

}  // namespace

Prediction predict(const Experiment& experiment, const Scenario& scenario, const Machine& machine,
                   const MpiSettings& mpi) {
  return run_benchmark(experiment, scenario, machine, mpi).first;
}

Prediction predict_with_interval(const Experiment& experiment, const Scenario& scenario) {
  auto [prediction, outcome] = run_benchmark(experiment, scenario, scenario.machine.model, scenario.mpi);
  prediction.uncertainty = assess(
      scenario, outcome, [&experiment, time = prediction.time(Statistic::max)](const Scenario& varied) {
        return change_from(time, [&] {
          return predict(experiment, varied, varied.machine.model, varied.mpi).time(Statistic::max);
        });
      });
  return prediction;
}

}  // namespace hopcast
