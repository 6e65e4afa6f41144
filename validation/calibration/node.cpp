#include <fmt/format.h>

#include "validation/calibration/loggp_parameters.hpp"

namespace hopcast {
namespace {

constexpr std::int64_t messages_in_pass = 400'000;

/// The slowest and the fastest of a server's parts, in GB/s.
struct Speeds {
  double slowest;
  double fastest;
};
constexpr Speeds core_speeds{1, 200};
constexpr Speeds socket_speeds{5, 4000};

FitParameter rate_parameter(std::string key, const std::function<Rate&(Model&)>& rate, Model prior,
                            Speeds speeds) {
  return {.key = std::move(key),
          .get = [rate](Model& m) { return rate(m).picoseconds_per_byte(); },
          .set = [rate](Model& m, double value) { rate(m) = Rate::from_picoseconds_per_byte(value); },
          .negligible = 0.5,
          .expected = rate(prior).picoseconds_per_byte(),
          .lowest = 1000 / speeds.fastest,
          .highest = 1000 / speeds.slowest};
}

void add_core_rates(const CalibrationState& state, const char* name, std::vector<CoreRate> Node::* ranges,
                    const std::function<bool(const Case&)>& reaches, std::vector<FitParameter>& parameters) {
  const std::string key = fmt::format("machine.node.{}", name);
  for (std::size_t index = 0; !state.known.gives(key) && index < (state.model.node.*ranges).size(); ++index) {
    parameters.push_back(rate_parameter(
        key, [=](Model& m) -> Rate& { return (m.node.*ranges)[index].rate; }, state.prior, core_speeds));
    parameters.back().reaches = reaches;
    parameters.back().range = range_name((state.model.node.*ranges)[index].up_to);
  }
}

int most_in_socket(const CalibrationState& state) {
  int ranks = 2;
  for (const Case* each : state.cases) {
    ranks = std::max(ranks, each->scenario.machine.model.ranks_per_socket());
  }
  return ranks;
}

/// A fit can trade the cache for memory bandwidth. We assume at least 2 MiB for each rank, since x86 servers
/// have more for each core: 2.4 in a Skylake-SP, 2.75 in a Broadwell-EP, and 4.5 in an EPYC 7742.
Bytes least_cache(const CalibrationState& state) { return mebibytes(2) * most_in_socket(state); }

void add_memory(const CalibrationState& state, std::vector<FitParameter>& parameters) {
  const auto is_long = [](const Case& each) {
    return each.experiment.size * each.experiment.ranks >= kibibytes(32);
  };
  if (state.model.node.memory_bandwidth && !state.known.gives("machine.node.memory_bandwidth")) {
    parameters.push_back(rate_parameter(
        "machine.node.memory_bandwidth", [](Model& m) -> Rate& { return *m.node.memory_bandwidth; },
        state.prior, socket_speeds));
    parameters.back().reaches = is_long;
  }
  if (state.model.node.memory_bandwidth && state.model.node.cache_bandwidth &&
      !state.known.gives("machine.node.cache_bandwidth")) {
    parameters.push_back(rate_parameter(
        "machine.node.cache_bandwidth", [](Model& m) -> Rate& { return *m.node.cache_bandwidth; },
        state.prior, socket_speeds));
    if (!state.known.gives("machine.node.memory_bandwidth")) {
      parameters.back().like = parameters.size() - 2;
      parameters.back().times_like = 1 / usual_cache_speed;
      parameters.back().sticks = true;
    }
    parameters.back().set = [](Model& m, double value) {
      m.node.cache_bandwidth = faster(Rate::from_picoseconds_per_byte(value), *m.node.memory_bandwidth);
    };
    parameters.back().reaches = [=](const Case& each) { return is_long(each) && each.shares_nodes(); };
  }
  if (state.model.node.memory_bandwidth && !state.known.gives("machine.node.cache")) {
    parameters.push_back({.key = "machine.node.cache",
                          .get = [](Model& m) { return static_cast<double>(m.node.cache.count()); },
                          .set =
                              [least = least_cache(state)](Model& m, double value) {
                                m.node.cache = std::max(least, Bytes(static_cast<std::int64_t>(value)));
                              },
                          .negligible = 1e5,
                          .reaches = is_long,
                          .expected = static_cast<double>(state.model.node.cache.count())});
  }
}

void append(std::vector<FitParameter>& parameters, std::vector<FitParameter> more,
            const std::function<bool(const Case&)>& reaches) {
  const std::size_t offset = parameters.size();
  for (FitParameter& parameter : more) {
    parameter.like = parameter.like ? std::optional(*parameter.like + offset) : std::nullopt;
    parameter.reaches = reaches;
    parameters.push_back(std::move(parameter));
  }
}

/// Whether the cases use shared memory, but no ping-pong has measured it.
bool lacks_pair_in_node(const CalibrationState& state, const Cases& cases) {
  return state.model.node.shared_memory && std::ranges::any_of(cases, &Case::shares_nodes) &&
         !state.has_ping_pong(Path::socket) && !state.has_ping_pong(Path::cross_socket);
}

/// Adds the LogGP parameters that the benchmarks between pairs have left open.
void add_paths(const CalibrationState& state, const Cases& cases, std::vector<FitParameter>& parameters) {
  const bool copies = !state.model.mpi.uses_rdma(cases.front()->scenario.machine.model);
  const auto is_open = [&](Path path, const char* cost) {
    return !state.known.gives(fmt::format("{}.{}", key_of(path), cost));
  };
  const bool spans = std::ranges::any_of(cases, &Case::spans_nodes);
  if (spans && !state.has_ping_pong(Path::network)) {
    append(parameters, table_knobs(state), &Case::spans_nodes);
  } else if (spans) {
    if (!state.has_streams(Path::network) && is_open(Path::network, "o") && is_open(Path::network, "L")) {
      append(parameters, {overhead_knob(state.model, Path::network, copies)}, &Case::spans_nodes);
    }
    if (!state.has_streams(Path::network) && is_open(Path::network, "g")) {
      parameters.push_back(gap_knob(state.model));
    }
  }
  if (cases_where(cases, &Case::shares_nodes).empty() || !state.model.node.shared_memory) {
    return;
  }
  if (lacks_pair_in_node(state, cases)) {
    std::vector<FitParameter> costs = range_knobs(state, state.model, Path::socket, Overheads::equal);
    for (FitParameter& cost : costs) {
      cost.highest =
          cost.key.ends_with(".G") || cost.key.ends_with(".O") ? 1000 / core_speeds.slowest : cost.highest;
    }
    append(parameters, std::move(costs), &Case::shares_nodes);
  }
  if (state.assumes_cross_socket && state.model.node.sockets > 1 &&
      !state.known.gives(key_of(Path::socket)) && !state.known.gives(key_of(Path::cross_socket))) {
    append(parameters, {cross_socket_knob()}, &Case::shares_nodes);
  }
}

/// The cache matters only to sizes near it, so no slope leads to it from afar. A slow algorithm
/// looks like a small cache, so other benchmarks decide if they can.
void choose_cache(CalibrationState& state, const Cases& cases) {
  const Cases plain = cases_where(state.cases, [](const Case& each) {
    return !each.path && !each.experiment.collective() && each.experiment.size >= kibibytes(256);
  });
  std::vector<Model> models;
  for (Bytes cache = least_cache(state); state.model.node.memory_bandwidth &&
                                         !state.known.gives("machine.node.cache") && cache <= mebibytes(512);
       cache = cache * 2) {
    models.push_back(state.model);
    models.back().node.cache = cache;
  }
  choose_among(state, models, plain.empty() ? cases : plain);
}

/// Nor does a slope lead to a bandwidth that limits nothing yet. Two cores cannot fill a socket's memory.
void choose_bandwidths(CalibrationState& state, const Cases& cases) {
  if (!state.model.node.memory_bandwidth || state.known.gives("machine.node.memory_bandwidth") ||
      state.known.gives("machine.node.cache_bandwidth") || most_in_socket(state) <= 2) {
    return;
  }
  std::vector<Model> models;
  for (const double factor : {0.5, 0.25}) {
    Node& node = models.emplace_back(state.model).node;
    node.memory_bandwidth = node.memory_bandwidth->scaled(factor);
    node.cache_bandwidth = node.memory_bandwidth->scaled(usual_cache_speed);
  }
  choose_among(state, models, cases);
}

/// Nor to a NIC's gap, which matters only once all of a node's ranks outrun it.
void choose_gap(CalibrationState& state, const Cases& cases) {
  if (state.has_streams(Path::network) || state.known.gives("machine.loggp.g")) {
    return;
  }
  std::vector<Model> models;
  for (const Time gap : {nanoseconds(40), nanoseconds(80), nanoseconds(160)}) {
    for (LogGP& range : models.emplace_back(state.model).loggp.ranges) {
      range.gap = gap;
    }
  }
  choose_among(state, models, cases_where(cases, [](const Case& each) {
                 return each.spans_nodes() && each.shares_nodes();
               }));
}

std::vector<FitParameter> node_parameters(const CalibrationState& state, const Cases& cases) {
  std::vector<FitParameter> parameters;
  const auto copies = [](const Case& each) {
    return each.experiment.collective() || each.experiment.traits().is_local;
  };
  const auto reduces = [](const Case& each) {
    const Experiment& e = each.experiment;
    return e.collective()
               ? is_reduction(*e.collective())
               : e.traits().is_local && e.keys.contains("operation") && e.keys.at("operation") == "reduce";
  };
  add_core_rates(state, "copy", &Node::copy, copies, parameters);
  add_core_rates(state, "reduce", &Node::reduce, reduces, parameters);
  if (!state.known.gives("machine.node.block_overhead")) {
    parameters.push_back(
        {.key = "machine.node.block_overhead",
         .get = [](Model& m) { return picoseconds_in(m.node.block_overhead); },
         .set = [](Model& m, double value) { m.node.block_overhead = Time::rounded(value); },
         .negligible = 1000,
         .reaches = [](const Case& each) { return each.experiment.collective() == Collective::alltoall; },
         .expected = picoseconds_in(state.prior.node.block_overhead)});
  }
  add_memory(state, parameters);
  add_paths(state, cases, parameters);
  return parameters;
}

}  // namespace

void fit_node(CalibrationState& state, bool is_first_round) {
  const Cases all = cases_where(state.cases, [](const Case& each) { return !each.path; });
  const int threads = state.effort.threads;
  if (state.messages.empty()) {
    state.messages = count_messages(state.cases, state.model, threads);
  }
  if (all.empty()) {
    return;
  }
  const Cases cases = within_budget(all, state.messages, messages_in_pass);
  if (is_first_round && state.model.mpi.striping == StripingKind::bind &&
      !state.known.gives("mpi.striping")) {
    Model one_rail = state.model;
    one_rail.mpi.striping = StripingKind::none;
    choose_among(state, {one_rail}, within_budget(state.cases, state.messages, messages_in_pass));
  }
  state.model.mpi.shared_memory_eager_limit = state.model.eager_limit(Path::socket);
  choose_cache(state, cases);
  if (is_first_round) {
    choose_bandwidths(state, cases);
    choose_gap(state, cases);
  }
  const std::vector<FitParameter> parameters = node_parameters(state, cases);
  constexpr int iterations = 10;
  Fitted best = fit(state.model, parameters, cases, iterations, threads);
  if (is_first_round && lacks_pair_in_node(state, cases)) {
    // Shared memory's costs and the node's rates then stand in for each other, and one start may end far from
    // the best. The second fits the costs first.
    std::vector<FitParameter> paths;
    add_paths(state, cases, paths);
    Fitted other = fit(fit(state.model, paths, cases, iterations, threads).model, parameters, cases,
                       iterations, threads);
    best = other.cost < best.cost ? std::move(other) : std::move(best);
  }
  state.adopt(best, parameters);
}

}  // namespace hopcast
