#include "validation/calibration/calibration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "scenarios/machine/mpi_parameters.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "sim/units/units.hpp"
#include "validation/calibration/link_rates.hpp"
#include "validation/calibration/machine_file.hpp"
#include "validation/calibration/nccl_calibration.hpp"

namespace hopcast {
namespace {

constexpr int most_rounds = 3;

/// Without a preset, a fit starts from this one's values, and keeps only the parts that the data touches.
Setup with_starting_values(Setup setup, std::span<const Measurement> measurements) {
  if (setup.gives("machine.preset")) {
    return setup;
  }
  const bool shares = std::ranges::any_of(measurements, [](const Measurement& m) {
    return m.ranks_per_node > 1 && (m.nodes == 1 || !m.is_between_pairs() || m.keys.contains("peer"));
  });
  const bool works = std::ranges::any_of(
      measurements, [](const Measurement& m) { return m.collective() || m.traits().is_local; });
  for (const auto& [key, is_touched] : {std::pair("machine.link", false),
                                        {"machine.in_network", false},
                                        {"mpi.nonblocking_eager_limit", false},
                                        {"mpi.eager_limit", false},
                                        {"mpi.shared_memory_eager_limit", shares},
                                        {"machine.node.shared_memory", shares},
                                        {"machine.node.sockets", shares},
                                        {"machine.node.memory_bandwidth", shares},
                                        {"machine.node.cache", shares},
                                        {"machine.node.block_overhead", works},
                                        {"machine.node.copy", works},
                                        {"machine.node.reduce", works}}) {
    if (!is_touched && !setup.gives(key)) {
      setup.set(key, "null");
    }
  }
  setup.set("machine.preset", "infiniband-edr");
  return setup;
}

/// Where collectives were measured, they say more of the user's library than a preset does.
void settle_library(Setup& setup, const Setup& known, std::span<const Measurement> measurements,
                    std::vector<std::string>& notes) {
  if (known.gives("mpi.library")) {
    return;
  }
  const bool shows_choices = std::ranges::any_of(
      measurements, [](const Measurement& m) { return m.collective() && m.algorithm.empty(); });
  if ((shows_choices || !known.gives("machine.preset")) &&
      !library_named(setup.bare().library)->is_closed()) {
    setup.set("mpi.library", "unknown");
  }
  notes.push_back(
      fmt::format("no mpi.library is given, so collectives are taken to follow {}; name yours with --set "
                  "mpi.library=NAME",
                  quote(setup.bare().library)));
}

/// A node with many ranks is probably full, and a smaller job then fills one socket first.
void settle_cores(Setup& setup, const Setup& known, std::span<const Measurement> measurements) {
  constexpr int many_ranks = 16;
  const int most = std::ranges::max(measurements, {}, &Measurement::ranks_per_node).ranks_per_node;
  if (most >= many_ranks && !known.gives("machine.node.cores")) {
    setup.set("machine.node.cores", std::to_string((most - 1) / setup.bare().machine.model.node.sockets + 1));
  }
}

/// Takes the repertoire out of the library, so that a fit runs no trials.
std::optional<RuleTable> take_repertoire(CollectiveSettings& collectives) {
  if (!collectives.library->is_closed()) {
    return std::nullopt;
  }
  Library plain = *collectives.library;
  RuleTable repertoire = std::exchange(plain.repertoire, {});
  collectives.library = std::make_shared<const Library>(std::move(plain));
  return repertoire;
}

/// A ping-pong of one or two sizes shows no ranges. If other jobs span the nodes, all are better fitted
/// together.
bool is_outweighed(const CalibrationState& state) {
  const auto ping_pongs = std::ranges::count_if(
      state.on(Path::network), [](const Case* each) { return each->experiment.traits().times_latency; });
  return ping_pongs < 3 &&
         std::ranges::any_of(
             state.cases, [](const Case* each) { return !each->path && each->spans_nodes(); });
}

/// A path has a table of its own only if a ping-pong shows it. Its other cases go with the node's.
std::vector<Path> settle_paths(std::deque<Case>& cases, CalibrationState& state) {
  const auto is_shown = [&](Path path) {
    return state.has_ping_pong(path) && (path != Path::network || !is_outweighed(state));
  };
  const bool has_both = is_shown(Path::socket) && is_shown(Path::cross_socket);
  state.assumes_cross_socket = is_shown(Path::socket) && !has_both;
  for (Case& each : cases) {
    each.path = each.path == Path::cross_socket && !has_both ? Path::socket : each.path;
  }
  std::vector<Path> shown;
  std::ranges::copy_if(std::array{Path::network, Path::socket, Path::cross_socket}, std::back_inserter(shown),
                       is_shown);
  std::optional<SharedMemory>& memory = state.model.node.shared_memory;
  std::erase_if(shown, [&](Path path) { return path != Path::network && !memory; });
  bool is_used = false;
  for (Case& each : cases) {
    is_used = is_used || (each.path != Path::network && each.shares_nodes());
    each.path = each.path && std::ranges::count(shown, *each.path) > 0 ? each.path : std::nullopt;
  }
  if (memory && is_used && !state.known.gives(key_of(Path::socket))) {
    std::vector<LogGP>& ranges = memory->loggp.ranges;
    ranges = {ranges.front(), ranges.back()};
    ranges.front().up_to.reset();
    ranges.back().rendezvous = true;
    memory->cross_socket = {};
  }
  return shown;
}

/// Where a core's own copies and reductions were timed, they get a range for each level of cache.
void refine_core_rates(Node& node, const Setup& known, std::span<const Measurement> measurements) {
  if (std::ranges::none_of(measurements, [](const Measurement& m) { return m.traits().is_local; })) {
    return;
  }
  for (const auto& [key, ranges] :
       {std::pair("machine.node.copy", &node.copy), {"machine.node.reduce", &node.reduce}}) {
    if (known.gives(key) || ranges->empty()) {
      continue;
    }
    std::vector<CoreRate> finer;
    for (const Bytes size : {kibibytes(16), kibibytes(512), mebibytes(4), mebibytes(8), gibibytes(1)}) {
      const auto own =
          std::ranges::find_if(*ranges, [size](const CoreRate& r) { return size <= r.up_to.value_or(size); });
      finer.push_back({size, own == ranges->end() ? ranges->back().rate : own->rate});
    }
    finer.back().up_to.reset();
    *ranges = std::move(finer);
  }
}

/// Without this value, data between cores would go through memory.
void assume_cache_bandwidth(Node& node, const Setup& known) {
  if (node.memory_bandwidth && !node.cache_bandwidth && !known.gives("machine.node.cache_bandwidth")) {
    node.cache_bandwidth = node.memory_bandwidth->scaled(usual_cache_speed);
  }
}

/// Bare verbs have other overheads than the MPI library, which is what a machine file describes.
void prefer_mpi(std::vector<Measurement>& measurements, std::vector<std::string>& notes) {
  const auto is_bare = [](const Measurement& m) { return m.keys.contains("verb"); };
  const bool has_mpi = std::ranges::any_of(measurements, [&](const Measurement& m) {
    return m.nodes > 1 && m.traits().times_latency && !is_bare(m);
  });
  if (has_mpi && std::erase_if(measurements, is_bare) > 0) {
    notes.emplace_back("the measurements on bare verbs are not fitted, since there are some of MPI");
  }
}

}  // namespace

Calibration calibrate(const Setup& known, std::span<const Measurement> measurements, const Effort& effort) {
  if (known.gives("machine.sites")) {
    throw InputError(
        "a calibration fits one cluster, so it takes no machine.sites; calibrate each site by itself");
  }
  CalibrationState state{known, effort};
  std::vector<Measurement> used = usable(measurements, state.notes);
  prefer_mpi(used, state.notes);
  if (std::erase_if(used, [](const Measurement& m) {
        return !m.traits().is_fitted || m.keys.contains("background");
      }) > 0) {
    state.notes.emplace_back(
        "one-sided and halo measurements are not fitted, but can be predicted; likewise overlap, and those "
        "beside another job");
  }
  if (used.empty()) {
    throw InputError(fmt::format("there is no measurement to calibrate on{}{}",
                                 state.notes.empty() ? "" : ": ", fmt::join(state.notes, "; ")));
  }
  if (std::ranges::any_of(used, &Measurement::is_of_nccl)) {
    if (std::erase_if(used, [](const Measurement& m) { return !m.is_of_nccl(); }) > 0) {
      state.notes.emplace_back(
          "a machine file has one library, so the measurements of MPI are not fitted beside those of NCCL");
    }
    return calibrate_nccl(state, used);
  }
  Setup setup = with_starting_values(known, used);
  if (setup.bare().library == "nccl") {
    throw InputError(
        "the machine's library is nccl, but no measurement is of nccl-tests; to fit MPI, set mpi.library");
  }
  settle_library(setup, known, used, state.notes);
  settle_cores(setup, known, used);
  admit_rates(setup, known, used, state.notes);
  Scenario bare = setup.bare();
  bare.mpi.collectives.library = library_named(bare.library);
  state.library = bare.library;
  state.repertoire = take_repertoire(bare.mpi.collectives);
  refine_core_rates(bare.machine.model.node, known, used);
  assume_cache_bandwidth(bare.machine.model.node, known);
  const Machine& machine = bare.machine.model;
  state.model = state.prior = {machine.loggp, machine.link, machine.node, bare.mpi};

  std::deque<Case> cases = make_cases(setup, used);
  Cases all;
  std::ranges::transform(cases, std::back_inserter(all), [](const Case& each) { return &each; });
  state.cases = cases_where(all, [](const Case& each) { return each.from_ranks == 0; });
  state.rails = cases.front().scenario.machine.model.rails;
  const std::vector<Path> paths = settle_paths(cases, state);
  for (const Path path : paths) {
    effort.on_stage(fmt::format("fitting {}", key_of(path)));
    fit_path(state, path);
  }
  // If a larger job's alltoall has no smaller one beside it, the node's fit would take a taper for slow
  // memory.
  if (state.has_ping_pong(Path::network)) {
    fit_taper(state);
  }
  // A wrong algorithm bends the node's costs, and wrong costs hide the algorithm, so the two take turns.
  const bool only_pairs = std::ranges::all_of(cases, [](const Case& each) { return each.path.has_value(); });
  for (int round = 0; round < most_rounds && !only_pairs; ++round) {
    effort.on_stage(fmt::format("fitting the node and the algorithms, round {}", round + 1));
    fit_node(state, round == 0);
    if (!infer_algorithms(state)) {
      break;
    }
  }
  effort.on_stage("learning the corrections");
  learn_corrections(state);
  if (state.cases.size() < all.size()) {
    effort.on_stage("learning from the larger jobs");
    state.cases = all;
    fit_taper(state);
    state.model.mpi.collectives.corrections = state.prior.mpi.collectives.corrections;
    infer_algorithms(state);
    learn_corrections(state);
  }
  return write_up(state, std::move(bare));
}

}  // namespace hopcast
