#include "validation/calibration/evidence.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <map>

#include "sim/process/parallel.hpp"
#include "sim/units/error.hpp"
#include "sim/units/percentile.hpp"
#include "sim/units/units.hpp"
#include "validation/readers/nccl_facts.hpp"

namespace hopcast {
namespace {

constexpr std::size_t most_sizes_in_octave = 16;

std::optional<Path> path_of(const Experiment& experiment, const Machine& machine) {
  if (!experiment.is_between_pairs()) {
    return std::nullopt;
  }
  const auto peer = static_cast<RankId>(experiment.count("peer", experiment.ranks / 2));
  if (machine.node_of(0) != machine.node_of(peer)) {
    return Path::network;
  }
  if (experiment.count("pairs", 1) > 1) {
    return std::nullopt;  // they contend for memory
  }
  return machine.socket_of(0) == machine.socket_of(peer) ? Path::socket : Path::cross_socket;
}

/// Assumptions: a model with size ranges can follow a ping-pong closely, and a collective only roughly.
double tolerance_of(const Case& each, Statistic statistic, bool is_slowest) {
  if (each.path) {
    return each.is_lone_ping_pong() ? 0.02 : 0.05;
  }
  const double by_rank = statistic == Statistic::min ? 0.6 : 0.3;
  // Jobs of one node say less of larger ones, for which a library has other algorithms.
  const double by_nodes = each.experiment.nodes > 1 || each.experiment.traits().is_local ? 0.1 : 0.15;
  return is_slowest ? by_nodes : by_rank;
}

void set_scales(std::deque<Case>& cases) {
  for (Case& each : cases) {
    for (const Case& other : cases) {
      const Experiment& smaller = other.experiment;
      if (each.experiment.nodes > 2 && each.experiment.collective() &&
          smaller.nodes < each.experiment.nodes && smaller.ranks < each.experiment.ranks &&
          smaller.benchmark == each.experiment.benchmark && other.spans_nodes() &&
          other.shares_nodes() == each.shares_nodes()) {
        each.from_ranks = std::max(each.from_ranks, smaller.ranks + 1);
      }
    }
  }
}

}  // namespace

bool Case::states_nccl(const std::string& key) const {
  return experiment.keys.contains("nccl") && nccl_settings_in(experiment.keys.at("nccl")).contains(key);
}

Prediction Case::simulate(const Model& model) const {
  Machine machine = scenario.machine.model;
  machine.engine = EngineKind::native;
  machine.loggp = model.loggp;
  machine.link = model.link;
  machine.node = model.node;
  machine.node.sockets = scenario.machine.model.node.sockets;
  machine.node.binding = scenario.machine.model.node.binding;
  if (model.taper) {
    machine.fabric = std::make_shared<Fabric>(make_fat_tree(*model.taper, machine.nodes), machine.rails);
    machine.routing = Routing::fixed;
  }
  if (!model.mpi.nccl) {
    return predict(experiment, scenario, machine, model.mpi);
  }
  // Each run keeps the settings that its log gives.
  MpiSettings mpi = scenario.mpi;
  const NcclSettings& fitted = *model.mpi.nccl;
  mpi.nccl->costs = fitted.costs;
  mpi.nccl->proxy_gap = fitted.proxy_gap;
  mpi.nccl->ll_proxy_rate = fitted.ll_proxy_rate;
  mpi.nccl->handshake = fitted.handshake;
  mpi.nccl->net_eager_limit = fitted.net_eager_limit;
  mpi.nccl->channels_per_path = fitted.channels_per_path;
  mpi.nccl->stalls = fitted.stalls;
  mpi.nccl->nvls = mpi.nccl->nvls && fitted.nvls;
  mpi.nccl->ll128 = mpi.nccl->ll128 ? mpi.nccl->ll128 : fitted.ll128;
  mpi.nccl->version = states_nccl("version") ? mpi.nccl->version : fitted.version;
  return predict(experiment, scenario, machine, mpi);
}

std::vector<double> Case::residuals(const Prediction& prediction) const {
  std::vector<double> all;
  all.reserve(observations.size());
  for (const Observation& seen : observations) {
    const double busy = std::max(seen.time_us - idle_us, seen.time_us / 100);
    all.push_back(std::log(std::max(1 + (prediction.time(seen.statistic) - seen.time_us) / busy, 1e-3)) /
                  seen.tolerance);
  }
  return all;
}

std::deque<Case> make_cases(const Setup& setup, std::span<const Measurement> measurements) {
  using Runs = std::map<Statistic, std::vector<const Measurement*>>;
  std::map<Experiment, Runs> runs;
  for (const Measurement& m : measurements) {
    runs[m][m.statistic].push_back(&m);
  }
  // An octave of sizes has the same weight however densely it was measured.
  std::map<std::pair<Experiment, int>, std::map<Bytes, const std::pair<const Experiment, Runs>*>> octaves;
  for (const auto& each : runs) {
    const Bytes size = each.first.size;
    octaves[{each.first.series(), std::bit_width(static_cast<std::uint64_t>(size.count()))}][size] = &each;
  }
  std::deque<Case> cases;
  for (const auto& [octave, sizes] : octaves) {
    const std::size_t stride = (sizes.size() + most_sizes_in_octave - 1) / most_sizes_in_octave;
    const double crowding = std::sqrt(static_cast<double>(sizes.size()) / static_cast<double>(stride));
    for (std::size_t index = 0; const auto& [size, each] : sizes) {
      if (index++ % stride != 0) {
        continue;
      }
      const Experiment& experiment = each->first;
      const Measurement& first = *each->second.begin()->second.front();
      Case& made =
          cases.emplace_back(Case{experiment, in_context(fmt::format("{}:{}", first.file, first.line),
                                                         [&] { return setup.scenario(experiment); })});
      made.is_eager = first.is_eager;
      made.path = path_of(experiment, made.scenario.machine.model);
      if (experiment.keys.contains("delay")) {
        made.idle_us = parse_time(experiment.keys.at("delay")).microseconds() *
                       static_cast<double>(experiment.window() - 1);
      }
      for (const auto& [statistic, repeats] : each->second) {
        std::vector<double> times;
        std::ranges::transform(repeats, std::back_inserter(times), &Measurement::time_us);
        const bool is_slowest = statistic == each->second.rbegin()->first;
        if (is_slowest || !made.path) {
          made.observations.push_back(
              {statistic, median(times), tolerance_of(made, statistic, is_slowest) * crowding});
        }
      }
    }
  }
  set_scales(cases);
  return cases;
}

Cases cases_where(const Cases& cases, const std::function<bool(const Case&)>& wanted) {
  Cases chosen;
  std::ranges::copy_if(cases, std::back_inserter(chosen), [&](const Case* each) { return wanted(*each); });
  return chosen;
}

MessageCounts count_messages(const Cases& cases, const Model& model, int threads) {
  MessageCounts messages;
  std::ranges::for_each(cases, [&](const Case* each) { messages[each] = 0; });
  in_parallel(cases.size(), threads,
              [&](std::size_t index) { messages.at(cases[index]) = cases[index]->simulate(model).messages; });
  return messages;
}

Cases within_budget(const Cases& cases, const MessageCounts& messages, std::int64_t most_messages) {
  std::map<Experiment, std::vector<std::size_t>> series;
  for (std::size_t index = 0; index < cases.size(); ++index) {
    series[cases[index]->experiment.series()].push_back(index);
  }
  // Each series gets the same budget. It keeps at least every fourth size, from a different first one.
  for (std::int64_t allowance = most_messages;; allowance = allowance * 3 / 4) {
    Cases kept;
    std::int64_t spent = 0;
    for (std::size_t turn = 0; const auto& [curve, members] : series) {
      std::int64_t cost = 0;
      std::ranges::for_each(members, [&](std::size_t index) { cost += messages.at(cases[index]); });
      const auto stride =
          static_cast<std::size_t>(std::clamp<std::int64_t>(cost / (allowance + 1) + 1, 1, 4));
      for (std::size_t place = turn++ % std::min(stride, members.size()); place < members.size();
           place += stride) {
        kept.push_back(cases[members[place]]);
        spent += messages.at(kept.back());
      }
    }
    if (spent <= most_messages || allowance == 0) {
      return kept;
    }
  }
}

}  // namespace hopcast
