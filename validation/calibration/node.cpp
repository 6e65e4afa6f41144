#include <fmt/format.h>

#include "validation/calibration/loggp_parameters.hpp"

namespace hopcast {
namespace {

constexpr std::int64_t messages_in_pass = 400'000;

bool shares_nodes(const Case& each) { return each.experiment.ranks_per_node > 1; }

bool has_ping_pong(const CalibrationState& bench, Path path) {
  return std::ranges::any_of(bench.on(path),
                             [](const Case* each) { return each->experiment.traits().times_latency; });
}

FitParameter rate_knob(std::string key, const std::function<Rate&(Model&)>& rate, Model prior) {
  return {.key = std::move(key),
          .get = [rate](Model& m) { return rate(m).picoseconds_per_byte(); },
          .set = [rate](Model& m, double value) { rate(m) = Rate::from_picoseconds_per_byte(value); },
          .negligible = 0.5,
          .expected = rate(prior).picoseconds_per_byte()};
}

void add_core_rates(const CalibrationState& bench, const char* name, std::vector<CoreRate> Node::* ranges,
                    const std::function<bool(const Case&)>& reaches, std::vector<FitParameter>& knobs) {
  const std::string key = fmt::format("machine.node.{}", name);
  for (std::size_t index = 0; !bench.known.gives(key) && index < (bench.model.node.*ranges).size(); ++index) {
    knobs.push_back(
        rate_knob(key, [=](Model& m) -> Rate& { return (m.node.*ranges)[index].rate; }, bench.prior));
    knobs.back().reaches = reaches;
  }
}

/// A fit can trade the cache for memory bandwidth. We assume at least 2 MiB for each rank, since x86 servers
/// have more for each core: 2.4 in a Skylake-SP, 2.75 in a Broadwell-EP, and 4.5 in an EPYC 7742.
Bytes least_cache(const CalibrationState& bench) {
  int ranks = 2;
  for (const Case* each : bench.cases) {
    ranks = std::max(ranks, each->scenario.machine.model.ranks_per_socket());
  }
  return mebibytes(2) * ranks;
}

void add_memory(const CalibrationState& bench, std::vector<FitParameter>& knobs) {
  const auto is_long = [](const Case& each) {
    return each.experiment.size * each.experiment.ranks >= kibibytes(32);
  };
  if (bench.model.node.memory_bandwidth && !bench.known.gives("machine.node.memory_bandwidth")) {
    knobs.push_back(rate_knob(
        "machine.node.memory_bandwidth", [](Model& m) -> Rate& { return *m.node.memory_bandwidth; },
        bench.prior));
    knobs.back().reaches = is_long;
  }
  if (bench.model.node.memory_bandwidth && !bench.known.gives("machine.node.cache")) {
    knobs.push_back({.key = "machine.node.cache",
                     .get = [](Model& m) { return static_cast<double>(m.node.cache.count()); },
                     .set =
                         [least = least_cache(bench)](Model& m, double value) {
                           m.node.cache = std::max(least, Bytes(static_cast<std::int64_t>(value)));
                         },
                     .negligible = 1e5,
                     .reaches = is_long,
                     .expected = static_cast<double>(bench.model.node.cache.count())});
  }
}

void append(std::vector<FitParameter>& knobs, std::vector<FitParameter> more,
            const std::function<bool(const Case&)>& reaches) {
  const std::size_t offset = knobs.size();
  for (FitParameter& knob : more) {
    knob.like = knob.like ? std::optional(*knob.like + offset) : std::nullopt;
    knob.reaches = reaches;
    knobs.push_back(std::move(knob));
  }
}

/// What the benchmarks between pairs have left open.
void add_paths(const CalibrationState& bench, const Cases& cases, std::vector<FitParameter>& knobs) {
  const bool copies = !bench.model.mpi.uses_rdma(cases.front()->scenario.machine.model);
  const auto has_streams = [&](Path path, int least_pairs) {
    return std::ranges::any_of(bench.on(path), [=](const Case* each) {
      return !each->experiment.traits().times_latency && each->experiment.count("pairs", 1) >= least_pairs;
    });
  };
  const auto is_open = [&](Path path, const char* cost) {
    return !bench.known.gives(fmt::format("{}.{}", key_of(path), cost));
  };
  const auto spans_nodes = [](const Case& each) { return each.experiment.nodes > 1; };
  if (!cases_where(cases, spans_nodes).empty() && !has_ping_pong(bench, Path::network)) {
    append(knobs, range_knobs(bench, bench.model, Path::network, Overheads::equal), spans_nodes);
  } else if (!cases_where(cases, spans_nodes).empty()) {
    if (!has_streams(Path::network, 1) && is_open(Path::network, "o") && is_open(Path::network, "L")) {
      append(knobs, {overhead_knob(bench.model, Path::network, copies)}, spans_nodes);
    }
    if (!has_streams(Path::network, 1) && is_open(Path::network, "g")) {
      knobs.push_back(gap_knob(bench.model));
    }
  }
  if (cases_where(cases, shares_nodes).empty() || !bench.model.node.shared_memory) {
    return;
  }
  if (!has_ping_pong(bench, Path::socket) && !has_ping_pong(bench, Path::cross_socket)) {
    append(knobs, range_knobs(bench, bench.model, Path::socket, Overheads::equal), shares_nodes);
    return;
  }
  Model model = bench.model;
  for (const Path path : {Path::socket, Path::cross_socket}) {
    if (!model.table(path).ranges.empty() && !has_streams(path, 1) && is_open(path, "o") &&
        is_open(path, "L")) {
      append(knobs, {overhead_knob(model, path, false)}, shares_nodes);
    }
  }
}

/// Takes the best of some models, unless it is hardly better than the present one.
void choose_among(CalibrationState& bench, const std::vector<Model>& models, const Cases& cases) {
  constexpr double least_gain = 2;
  double best = loss(bench.model, cases, bench.effort.threads) - least_gain;
  for (const Model& model : models) {
    if (const double cost = loss(model, cases, bench.effort.threads); cost < best) {
      best = cost;
      bench.model = model;
    }
  }
}

/// The cache matters only to sizes near it, so no slope leads to it from afar. A collective's extra copies
/// look like a small cache, so other benchmarks decide if they can.
void choose_cache(CalibrationState& bench, const Cases& cases) {
  const Cases plain = cases_where(bench.cases, [](const Case& each) {
    return !each.path && !each.experiment.collective() && each.experiment.size >= kibibytes(256);
  });
  std::vector<Model> models;
  for (Bytes cache = least_cache(bench); bench.model.node.memory_bandwidth &&
                                         !bench.known.gives("machine.node.cache") && cache <= mebibytes(512);
       cache = cache * 2) {
    models.push_back(bench.model);
    models.back().node.cache = cache;
  }
  choose_among(bench, models, plain.empty() ? cases : plain);
}

std::vector<FitParameter> node_knobs(const CalibrationState& bench, const Cases& cases) {
  std::vector<FitParameter> knobs;
  const auto is_local = [](const Case& each, const char* operation) {
    return each.experiment.traits().is_local && each.experiment.keys.contains("operation") &&
           each.experiment.keys.at("operation") == operation;
  };
  add_core_rates(
      bench, "copy", &Node::copy,
      [](const Case& each) { return each.experiment.collective() || each.experiment.traits().is_local; },
      knobs);
  add_core_rates(
      bench, "reduce", &Node::reduce,
      [=](const Case& each) {
        return is_local(each, "reduce") ||
               (each.experiment.collective() && is_reduction(*each.experiment.collective()));
      },
      knobs);
  if (!bench.known.gives("machine.node.block_overhead")) {
    knobs.push_back(
        {.key = "machine.node.block_overhead",
         .get = [](Model& m) { return picoseconds_in(m.node.block_overhead); },
         .set = [](Model& m, double value) { m.node.block_overhead = Time::rounded(value); },
         .negligible = 1000,
         .reaches = [](const Case& each) { return each.experiment.collective() == Collective::alltoall; },
         .expected = picoseconds_in(bench.prior.node.block_overhead)});
  }
  add_memory(bench, knobs);
  add_paths(bench, cases, knobs);
  return knobs;
}

/// With no ping-pong within a node, the limit there is either the preset's or the network's. Under UCX, a
/// blocking send on any transport is eager below 256 KiB (UCX_RNDV_SEND_NBR_THRESH), a mark of its own.
std::vector<Bytes> local_eager_limits(const CalibrationState& bench, const Cases& cases) {
  const Bytes present = bench.model.eager_limit(Path::socket);
  if (has_ping_pong(bench, Path::socket) || bench.known.gives("mpi.shared_memory_eager_limit") ||
      cases_where(cases, shares_nodes).empty() || present == bench.model.mpi.eager_limit) {
    return {present};
  }
  const Bytes network = bench.model.mpi.eager_limit;
  const bool is_ucx = network >= kibibytes(128) && network <= kibibytes(256);
  return is_ucx ? std::vector{network} : std::vector{present, network};
}

}  // namespace

void fit_node(CalibrationState& bench, bool is_first_round) {
  const Cases all = cases_where(bench.cases, [](const Case& each) { return !each.path; });
  if (all.empty()) {
    return;
  }
  const int threads = bench.effort.threads;
  const Cases cases = within_budget(all, bench.model, messages_in_pass, threads);
  if (is_first_round && bench.model.mpi.striping == StripingKind::bind &&
      !bench.known.gives("mpi.striping")) {
    Model one_rail = bench.model;
    one_rail.mpi.striping = StripingKind::none;
    choose_among(bench, {one_rail}, within_budget(bench.cases, bench.model, messages_in_pass, threads));
  }
  const std::vector<Bytes> limits =
      is_first_round ? local_eager_limits(bench, cases) : std::vector{bench.model.eager_limit(Path::socket)};
  const Model start = bench.model;
  std::optional<std::pair<Fitted, std::vector<FitParameter>>> best;
  for (const Bytes limit : limits) {
    bench.model = start;
    bench.model.mpi.shared_memory_eager_limit = limit;
    choose_cache(bench, cases);
    std::vector<FitParameter> knobs = node_knobs(bench, cases);
    constexpr int iterations = 10;
    if (Fitted fitted = fit(bench.model, knobs, cases, iterations, threads);
        !best || fitted.cost < best->first.cost) {
      best.emplace(std::move(fitted), std::move(knobs));
    }
  }
  bench.adopt(best->first, best->second);
}

}  // namespace hopcast
