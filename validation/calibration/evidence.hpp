#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "validation/calibration/model.hpp"
#include "validation/comparison/harness.hpp"
#include "validation/comparison/setup.hpp"

namespace hopcast {

/// An experiment that is ready to simulate, with the medians of its repeated measurements.
struct Case {
  struct Observation {
    Statistic statistic;
    double time_us;
    /// The relative error to expect of the model, which sets the observation's weight.
    double tolerance;
  };

  Experiment experiment;
  Scenario scenario;
  /// One observation for each statistic, with the slowest rank's last.
  std::vector<Observation> observations;
  /// The path that the messages take, if the experiment has only pairs and measures that path alone.
  std::optional<Path> path;
  /// The part of the time that the benchmark spends waiting on purpose.
  double idle_us = 0;
  /// Whether the send was seen to be eager; see Measurement::is_eager.
  std::optional<bool> is_eager;
  /// For a job of over two nodes, one more than the ranks of the next smaller job; otherwise 0. What it shows
  /// holds from there up.
  int from_ranks = 0;

  double time_us() const { return observations.back().time_us; }
  bool shares_nodes() const { return experiment.ranks_per_node > 1; }
  bool spans_nodes() const { return experiment.nodes > 1; }
  bool is_lone_ping_pong() const {
    return experiment.traits().times_latency && experiment.count("pairs", 1) == 1;
  }

  /// Between two ranks the algorithms hardly differ, and say nothing of larger jobs.
  bool shows_algorithm() const {
    return experiment.collective() && experiment.ranks > 2 * experiment.count("groups", 1) &&
           !experiment.flag("nonblocking");
  }

  /// Whether its log gives this key of mpi.nccl.
  bool states_nccl(const std::string& key) const;

  Prediction simulate(const Model& model) const;
  /// Each observation's error, in units of its tolerance; above zero if the prediction is too slow.
  std::vector<double> residuals(const Prediction& prediction) const;
};

using Cases = std::vector<const Case*>;

/// Throws InputError for a measurement that the setup cannot run.
std::deque<Case> make_cases(const Setup& setup, std::span<const Measurement> measurements);

Cases cases_where(const Cases& cases, const std::function<bool(const Case&)>& wanted);

using MessageCounts = std::map<const Case*, std::int64_t>;
MessageCounts count_messages(const Cases& cases, const Model& model, int threads);

/// Thins out the sizes of the costliest series until one pass over all simulates about `most_messages`.
Cases within_budget(const Cases& cases, const MessageCounts& messages, std::int64_t most_messages);
inline Cases within_budget(const Cases& cases, const Model& model, std::int64_t most_messages, int threads) {
  return within_budget(cases, count_messages(cases, model, threads), most_messages);
}

}  // namespace hopcast
