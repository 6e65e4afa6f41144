#include "validation/calibration/machine_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include "scenarios/format/binding.hpp"
#include "scenarios/format/layers.hpp"
#include "scenarios/uncertainty/costs_checksum.hpp"
#include "sim/units/units.hpp"
#include "validation/calibration/left_open.hpp"

namespace hopcast {
namespace {

/// Each key that a calibration can determine, and the benchmark that does.
constexpr auto remedies = std::to_array<std::pair<const char*, const char*>>({
    {"machine.loggp.L", "a ping-pong between two nodes (osu_latency, IMB PingPong)"},
    {"machine.loggp.o",
     "a stream of one pair and of many (osu_mbw_mr), or delayed round trips (Netgauge loggp)"},
    {"machine.loggp.g", "a stream of so many pairs that its message rate stops rising (osu_mbw_mr)"},
    {"machine.loggp.G", "a ping-pong or a stream of 1 MiB and more between two nodes (osu_bw)"},
    {"machine.loggp.O", "delayed round trips (Netgauge loggp), or a stream whose rate the cores limit"},
    {"mpi.eager_limit", "hopcast-measure, which sees whether a send waits for its receive"},
    {"mpi.library", "--set mpi.library=NAME, since two nodes cannot show how a library chooses on more"},
    {"mpi.striping", "a stream of one pair and of many (osu_mbw_mr)"},
    {"machine.node.bus", "a stream in both directions (osu_bibw)"},
    {"machine.node.shared_memory.loggp", "a ping-pong within a socket"},
    {"machine.node.shared_memory.cross_socket_loggp",
     "ping-pongs within a socket and between two, each with its placement"},
    {"mpi.shared_memory_eager_limit", "a ping-pong within a node, to well past it"},
    {"mpi.nonblocking_eager_limit", "a stream (osu_bw) whose protocol changes before a ping-pong's does"},
    {"machine.node.cores", "--set machine.node.cores=N, for the cores of a socket"},
    {"machine.node.memory_bandwidth", "an alltoall or allreduce of 1 MiB and more on a full node"},
    {"machine.node.cache_bandwidth", "IMB Sendrecv of 32 to 512 KiB on a full node"},
    {"machine.node.cache", "an alltoall or allreduce of 1 KiB to 4 MiB on a full node"},
    {"machine.node.copy", "hopcast-measure on one node"},
    {"machine.node.reduce", "hopcast-measure on one node, or a long allreduce on two ranks"},
    {"machine.node.block_overhead", "an alltoall of a few bytes on 32 ranks or more"},
    {"machine.switch_latency", "a ping-pong across several switches, set by hand"},
});

/// The same for a machine with GPUs.
constexpr auto nccl_remedies = std::to_array<std::pair<const char*, const char*>>({
    {"machine.node.gpu.interconnect", "all_reduce_perf on one node, with two GPUs and with all"},
    {"machine.node.gpu.link_efficiency", "all_gather_perf to 1 GiB on one node"},
    {"machine.node.gpu.multicast_efficiency",
     "all_gather_perf and all_reduce_perf to 1 GiB on one node with NVLS"},
    {"machine.node.gpu.link_latency", "all_reduce_perf from 8 B on one node, with two GPUs and with all"},
    {"machine.node.gpu.block_rate", "sendrecv_perf of 8 to 256 MiB on one node"},
    {"machine.node.gpu.enqueue", "all_reduce_perf from 8 B with -g 8"},
    {"mpi.nccl.ll.start", "all_reduce_perf from 8 B on one node, with two GPUs and with all"},
    {"mpi.nccl.ll128.start", "all_reduce_perf with NCCL_PROTO=LL128 and NCCL_DEBUG=INFO on one node"},
    {"mpi.nccl.ll128.step", "the same, with two GPUs and with all"},
    {"mpi.nccl.simple.start", "all_reduce_perf with NCCL_PROTO=Simple and NCCL_DEBUG=INFO on one node"},
    {"mpi.nccl.simple.step", "the same, with two GPUs and with all"},
    {"machine.loggp.G", "sendrecv_perf to 1 GiB on two nodes"},
    {"mpi.nccl.ll.proxy", "all_reduce_perf from 8 B on two nodes"},
    {"mpi.nccl.ll128.proxy", "all_reduce_perf with NCCL_PROTO=LL128 and NCCL_DEBUG=INFO on two nodes"},
    {"mpi.nccl.simple.proxy", "sendrecv_perf from 8 B on two nodes"},
    {"mpi.nccl.proxy_gap", "alltoall_perf from 8 B on two nodes"},
    {"mpi.nccl.ll_proxy_rate", "all_reduce_perf of 16 KiB to 1 MiB on two nodes"},
    {"mpi.nccl.handshake", "all_reduce_perf of 1 to 64 KiB on two nodes"},
    {"mpi.nccl.channels_per_path", "any run on two nodes with NCCL_DEBUG=INFO"},
    {"mpi.nccl.version", "any run with NCCL_DEBUG=INFO, or --set mpi.nccl.version=2.NN"},
    {"mpi.nccl.nvls", "any run with NCCL_DEBUG=INFO"},
    {"mpi.nccl.allows_ll128", "any run with NCCL_DEBUG=INFO and NCCL_DEBUG_SUBSYS=INIT,ENV,TUNING"},
});

double four_figures(double value) { return std::stod(fmt::format("{:.4g}", value)); }

void round_off(LogGPTable& table) {
  for (LogGP& range : table.ranges) {
    for (Time* time :
         {&range.latency, &range.send_overhead, &range.receive_overhead, &range.send_tail, &range.gap}) {
      *time = Time::rounded(four_figures(static_cast<double>(time->count())));
    }
    for (Rate* rate : {&range.overhead_per_byte, &range.latency_per_byte,
                       range.gap_per_byte ? &*range.gap_per_byte : nullptr}) {
      if (rate != nullptr) {
        constexpr double negligible = 0.01;  // ps/B, or 100 TB/s
        const double cost = rate->picoseconds_per_byte();
        *rate = Rate::from_picoseconds_per_byte(cost < negligible ? 0 : four_figures(cost));
      }
    }
  }
}

void round_off(Rate& rate) {
  rate = rate.unlimited() ? rate : parse_rate(fmt::format("{:.4g}GB/s", rate.bytes_per_second() / 1e9));
}

void round_off(Gpu& gpu, NcclSettings& nccl) {
  const auto to_nanoseconds = [](Time& time) { time = nanoseconds((time.count() + 500) / 1000); };
  for (NcclCosts& costs : nccl.costs) {
    std::ranges::for_each(std::array{&costs.start, &costs.step, &costs.proxy},
                          [&](Time* time) { to_nanoseconds(*time); });
  }
  std::ranges::for_each(std::array{&gpu.link_latency, &gpu.enqueue, &nccl.proxy_gap, &nccl.handshake},
                        [&](Time* time) { to_nanoseconds(*time); });
  round_off(gpu.block_rate);
  round_off(nccl.ll_proxy_rate);
  gpu.link_efficiency = four_figures(gpu.link_efficiency);
  gpu.multicast_efficiency = four_figures(gpu.multicast_efficiency);
}

void round_off(Model& model) {
  Node& node = model.node;
  if (model.mpi.nccl) {
    round_off(*node.gpu, *model.mpi.nccl);
  }
  round_off(model.loggp);
  if (node.shared_memory) {
    round_off(node.shared_memory->loggp);
    round_off(node.shared_memory->cross_socket);
  }
  for (std::vector<CoreRate>* ranges : {&node.copy, &node.reduce}) {
    std::ranges::for_each(*ranges, [](CoreRate& range) { round_off(range.rate); });
  }
  for (std::optional<Rate>* rate : {&node.memory_bandwidth, &node.cache_bandwidth}) {
    if (*rate) {
      round_off(**rate);
    }
  }
  if (node.bus) {
    round_off(node.bus->rate);
  }
  if (model.taper) {
    round_off(*model.taper->uplink_rate);
  }
  node.cache = kibibytes(node.cache.in_whole(kibibytes(1)));
}

/// The value at a key, with a list's ranges cut down to the first and the last.
std::string shown(const Json& value, std::span<const std::string> steps) {
  if (value.is_array()) {
    const std::string first = shown(value.front(), steps);
    const std::string last = shown(value.back(), steps);
    return first == last || last.empty() ? first : fmt::format("{} ... {}", first, last);
  }
  if (steps.empty() && value.is_object()) {
    return value.contains("L") ? "L " + plain_text(value["L"]) : shown(value.value("rate", Json("")), {});
  }
  if (steps.empty()) {
    const std::string text = plain_text(value);
    return text.ends_with("b/s") ? readable_bandwidth(parse_rate(text).bytes_per_second()) : text;
  }
  if (steps.front() == "o" && value.contains("o_send")) {
    return fmt::format("{}/{}", plain_text(value["o_send"]), plain_text(value["o_receive"]));
  }
  return value.contains(steps.front()) ? shown(value[steps.front()], steps.subspan(1)) : "";
}

bool was_measured(const CalibrationState& state, const std::string& key) {
  const auto any = [&](const auto& holds) {
    return std::ranges::any_of(state.cases, [&](const Case* each) { return holds(each->experiment); });
  };
  if (key == "mpi.striping") {
    return any([](const Experiment& e) { return e.nodes > 1 && e.ranks_per_node > 1; });
  }
  if (key == "machine.node.bus") {
    return any([](const Experiment& e) { return e.nodes > 1 && e.flag("bidirectional"); });
  }
  // Without a pair, the collectives fix only a mixture of these costs and the node's others.
  for (const Path path : {Path::socket, Path::cross_socket}) {
    if (key == key_of(path)) {
      return state.has_ping_pong(path);
    }
  }
  return state.is_determined(key);
}

std::string describe(const Rule& rule) {
  return fmt::format("{}{}{}{}", rule.ranks_above ? fmt::format("above {} ranks ", *rule.ranks_above) : "",
                     rule.algorithm, rule.tuning.radix ? fmt::format(" radix {}", *rule.tuning.radix) : "",
                     rule.size_below ? fmt::format(" to {}", *rule.size_below - Bytes(1)) : "");
}

/// Whether the key means nothing on this machine.
bool is_moot(const CalibrationState& state, const std::string& key, const std::string& value) {
  if (key.ends_with("multicast_efficiency") || key.ends_with("nvls")) {
    return state.model.node.gpu->multicast_efficiency == 0;
  }
  const bool is_optional =
      key == "mpi.nonblocking_eager_limit" || key == "machine.node.cores" || key.ends_with("allows_ll128");
  return (key == "mpi.striping" && state.rails == 1) ||
         (key.ends_with("cross_socket_loggp") && state.model.node.sockets == 1) ||
         (is_optional && value.empty());
}

std::vector<ParameterEstimate> estimates_of_costs(const CalibrationState& state, const Json& file) {
  std::vector<ParameterEstimate> estimates;
  using Remedies = std::span<const std::pair<const char*, const char*>>;
  for (const auto& [name, remedy] : state.model.mpi.nccl ? Remedies(nccl_remedies) : Remedies(remedies)) {
    const std::string key = name;
    const std::string value = shown(file, split_path(key));
    if (is_moot(state, key, value)) {
      continue;
    }
    const Basis own = was_measured(state, key) ? Basis::fitted : Basis::assumed;
    const bool is_logged =
        key == "mpi.nccl.version" &&
        std::ranges::any_of(state.cases, [](const Case* each) { return each->states_nccl("version"); });
    const Basis basis = state.known.gives(key) || is_logged ? Basis::given : own;
    estimates.push_back({key, value.empty() ? "none" : value, basis, basis == Basis::assumed ? remedy : ""});
    if (const std::vector<std::string> ranges = state.determined_ranges(key);
        basis == Basis::assumed && !ranges.empty()) {
      estimates.back().remedy += fmt::format("; it is fitted only in the ranges {}", fmt::join(ranges, ", "));
    }
  }
  return estimates;
}

std::vector<ParameterEstimate> estimates_of(const CalibrationState& state, const Json& file) {
  std::vector<ParameterEstimate> estimates = estimates_of_costs(state, file);
  if (const std::optional<FatTreeShape>& taper = state.model.taper) {
    estimates.push_back({"machine.topology",
                         fmt::format("{} nodes share {}", *taper->nodes_per_leaf,
                                     readable_bandwidth(taper->uplink_rate->bytes_per_second())),
                         Basis::fitted});
  }
  for (std::size_t index = 0; index < collective_names.size(); ++index) {
    std::vector<std::string> rules;
    std::ranges::transform(state.model.mpi.collectives.rules.at(index), std::back_inserter(rules), describe);
    if (!rules.empty() && state.prior.mpi.collectives.rules.at(index).empty()) {
      estimates.push_back({"mpi.rules." + canonical_key(collective_names.at(index)),
                           fmt::to_string(fmt::join(rules, "; ")), Basis::fitted});
    }
  }
  if (const std::optional<NcclSettings>& nccl = state.model.mpi.nccl; nccl && !nccl->stalls.empty()) {
    estimates.push_back({"mpi.nccl.stalls",
                         fmt::format("{}, of up to {}", nccl->stalls.size(),
                                     std::ranges::max(nccl->stalls, {}, &NcclStall::time).time),
                         state.known.gives("mpi.nccl.stalls") ? Basis::given : Basis::fitted});
  }
  if (const std::vector<Correction>& learnt = state.model.mpi.collectives.corrections; !learnt.empty()) {
    const auto [least, most] = std::ranges::minmax(learnt, {}, &Correction::host_work);
    estimates.push_back({"mpi.corrections",
                         fmt::format("host work times {} to {}", least.host_work, most.host_work),
                         state.known.gives("mpi.corrections") ? Basis::given : Basis::fitted});
  }
  return estimates;
}

CalibrationRecord record_of(const CalibrationState& state, const std::vector<ParameterEstimate>& estimates) {
  CalibrationRecord record{.smallest_size = Bytes::max(),
                           .eager_limit = state.model.eager_limit(Path::network),
                           .shared_memory_eager_limit = state.model.eager_limit(Path::socket)};
  record.measured = measured_series(state);
  if (state.misfit) {
    record.misfit = std::round(*state.misfit * 100) / 100;
  }
  for (const Case* each : state.cases) {
    record.nodes = std::max(record.nodes, each->experiment.nodes);
    record.ranks_per_node = std::max(record.ranks_per_node, each->experiment.ranks_per_node);
    record.smallest_size = std::min(record.smallest_size, each->experiment.size);
    record.largest_size = std::max(record.largest_size, each->experiment.size);
  }
  for (const ParameterEstimate& estimate : estimates) {
    if (estimate.basis == Basis::assumed) {
      record.assumed.push_back(estimate.key);
    }
  }
  return record;
}

Json file_of(Scenario& scenario, const Setup& known) {
  Json file = write_parameter(declare_scenario(scenario));
  file.erase("workload");
  for (const char* key : {"engine", "seed", "repetitions", "noise"}) {
    if (!known.gives(key)) {
      file.erase(key);
    }
  }
  if (!known.gives("uncertainty.method")) {
    file["uncertainty"].erase("method");
  }
  for (const char* key : {"preset", "ranks_per_node", "placement", "chunk"}) {
    if (!known.gives(fmt::format("machine.{}", key)) || key == std::string_view("preset")) {
      file["machine"].erase(key);
    }
  }
  rebase_paths(file, "", std::filesystem::current_path());
  return file;
}

}  // namespace

Calibration write_up(const CalibrationState& state, Scenario scenario) {
  Model model = state.model;
  round_off(model);
  scenario.machine.model.loggp = model.loggp;
  scenario.machine.model.node = model.node;
  scenario.mpi = model.mpi;
  if (model.taper) {
    scenario.machine.topology = {.type = TopologyType::fat_tree, .fat_tree = *model.taper};
    scenario.machine.model.routing = Routing::fixed;
  }
  Calibration calibration{.findings = estimates_of(state, file_of(scenario, state.known)),
                          .notes = state.notes};
  scenario.calibration = record_of(state, calibration.findings);
  narrow_uncertainty(scenario.uncertainty, state, calibration.findings);
  Json file = file_of(scenario, state.known);
  file["calibration"]["checksum"] =
      costs_checksum(Setup::parse(dump_json(file), "the calibrated machine").bare());
  calibration.text = dump_json(file, 2) + "\n";
  return calibration;
}

}  // namespace hopcast
