#include "scenarios/results/summary.hpp"

#include "protocols/collectives/in_network/switch_offload.hpp"
#include "scenarios/results/breakdown.hpp"
#include "scenarios/results/fabric_picture.hpp"
#include "scenarios/results/job.hpp"
#include "scenarios/results/packet_notes.hpp"
#include "scenarios/results/packet_tables.hpp"
#include "scenarios/results/preset_caveat.hpp"
#include "sim/process/parallel.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

/// Appends `text` to a list separated by semicolons, unless it is there already.
void add_to(std::optional<std::string>& list, const std::string& text) {
  if (!text.empty() &&
      fmt::format("; {}; ", list.value_or("")).find(fmt::format("; {}; ", text)) == std::string::npos) {
    list = list ? *list + "; " + text : text;
  }
}

void name_algorithms(const Scenario& scenario, const Outcome& outcome, Result& result) {
  for (const AlgorithmUse& use : outcome.algorithms) {
    add_to(result.fallback, use.fallback);
    if (use.is_step) {
      add_to(result.steps, fmt::format("{}:{}{}{}", use.operation, use.algorithm,
                                       use.tuning.empty() ? "" : " ", use.tuning));
    } else {
      add_to(result.algorithm, use.algorithm);
      add_to(result.tuning, use.tuning);
    }
  }
  if (!outcome.algorithms.empty() && scenario.ranks > 1 && outcome.messages == 0 &&
      outcome.slowest() == Time()) {
    result.notes.emplace_back("the library returns at once from a collective of no bytes");
  }
  if (outcome.algorithms.empty() && scenario.background.empty() &&
      std::ranges::any_of(scenario.mpi.collectives.algorithms,
                          [](const std::string& name) { return !name.empty(); })) {
    result.notes.emplace_back("the workload calls no collective, so mpi.algorithms has no effect");
  }
}

/// An algorithm without a correction would look faster or slower than one with it, for no reason of its own.
void note_uncorrected(const Scenario& scenario, const Outcome& outcome, Result& result) {
  const std::vector<Correction>& corrections = scenario.mpi.collectives.corrections;
  for (const AlgorithmUse& use : outcome.algorithms) {
    const auto is_of_operation = [&use](const Correction& each) {
      return name_of(each.operation) == use.operation;
    };
    const auto is_its_own = [&](const Correction& each) {
      return is_of_operation(each) && same_name(each.algorithm, use.algorithm);
    };
    if (!use.is_step && std::ranges::any_of(corrections, is_of_operation) &&
        std::ranges::none_of(corrections, is_its_own)) {
      result.notes.push_back(
          fmt::format("mpi.corrections covers only some algorithms of {}, so set it to null to compare them",
                      use.operation));
      return;
    }
  }
}

void note_method(const Scenario& scenario, const Outcome& outcome, Result& result) {
  const ChosenWorkload& work = scenario.work;
  if (work.method == Method::loop && !is_repeated(work.method, outcome)) {
    result.notes.emplace_back(
        "the workload has too many messages to repeat, so the loop has one iteration, from rest");
  }
  if (work.method != Method::once && scenario.machine.model.noise.skew > Time()) {
    result.notes.emplace_back(
        "under this workload.method, most of noise.skew has passed before the timing starts");
  }
}

void note_ideal_switches(const Scenario& scenario, const Outcome& outcome, Result& result) {
  const auto ran = [&outcome](Mode mode) {
    return std::ranges::any_of(outcome.algorithms, [mode](const AlgorithmUse& use) {
      return use.tuning.find(name_of(mode)) != std::string::npos;
    });
  };
  for (const Site& site : scenario.machine.model.all_sites()) {
    const std::optional<InNetwork>& model = site.in_network;
    if (model && ((model->latency == Time() && ran(Mode::low_latency)) ||
                  (model->streaming && model->streaming->latency == Time() && ran(Mode::streaming)))) {
      result.notes.emplace_back(
          "the switches aggregate in no time, since machine.in_network gives no latency for the mode that "
          "ran");
      return;
    }
  }
}

void name_striping(const Scenario& scenario, const Outcome& outcome, Result& result) {
  if (scenario.mpi.nccl) {  // its channels choose the rails
    return;
  }
  const int rails = scenario.machine.model.rails;
  const bool library_chooses =
      scenario.mpi.rail_rule == RailRule::open_mpi && splits_messages(scenario.mpi.striping);
  const bool has_ports = std::ranges::any_of(outcome.algorithms, &AlgorithmUse::uses_ports);
  const char* by_policy =
      scenario.named_rails > 1 ? "trace" : striping_names.at(static_cast<std::size_t>(scenario.mpi.striping));
  if (has_ports && scenario.machine.model.has(Transport::tcp)) {
    result.notes.emplace_back(
        "TCP has no RDMA, so a multi-port algorithm sends ordinary messages on its ports");
  }
  result.striping = has_ports && !library_chooses ? "ports" : by_policy;
  result.is_striping_moot = rails == 1 && scenario.mpi.striping == StripingKind::none;
  if (rails == 1 && !result.is_striping_moot) {
    result.notes.emplace_back("the machine has one rail, so mpi.striping has no effect");
  } else if (rails > 1 && result.striping == "none") {
    result.notes.push_back(
        fmt::format("mpi.striping is none, so ordinary messages use 1 of the {} rails", rails));
  }
}

void note_one_sided(const Scenario& scenario, const Outcome& outcome, Result& result) {
  const MpiSettings& mpi = scenario.mpi;
  const bool by_rdma = mpi.one_sided_transport == OneSidedTransport::rdma;
  const bool is_usual =
      mpi.one_sided == OneSidedKind::immediate ||
      (mpi.one_sided == OneSidedKind::batched && scenario.machine.model.has(Transport::tcp));
  if (!outcome.uses_windows && (!is_usual || !by_rdma)) {
    result.notes.emplace_back(
        "the workload uses no window, so mpi.one_sided and its transport have no effect");
  } else if (outcome.uses_windows && by_rdma && scenario.machine.model.has(Transport::tcp)) {
    result.notes.emplace_back("TCP has no RDMA, so one-sided operations between nodes go by messages");
  }
}

/// The rank at which the critical path ends: the slowest, or its partner if it reports the partner's time.
int end_of_path(const Outcome& outcome, int slowest, double time_us) {
  const auto partner = std::ranges::find(outcome.finished, time_us, &Time::microseconds);
  return partner != outcome.finished.end() && *partner > outcome.finished[slowest]
             ? static_cast<int>(partner - outcome.finished.begin())
             : slowest;
}

void add_cost(const MachineSettings& machine, const PartPrices& prices, Result& result) {
  if (machine.sites.empty() && machine.topology.type == TopologyType::single_switch &&
      machine.model.nodes > most_ports_of_common_switch) {
    result.notes.emplace_back(
        "a machine with so many nodes on one switch has no cost, since it would count too few switches and "
        "cables; set machine.topology");
    return;
  }
  result.cost = PartCounts::of(machine.model).cost(prices);
  if (std::min({prices.of_switch, prices.of_cable, prices.of_nic}) == 0) {
    result.notes.emplace_back("a cost leaves out the switches, cables or NICs for which prices has none");
  }
}

}  // namespace

Result result_of(const Scenario& scenario, const WorkloadOutcome& measured) {
  const Outcome& outcome = measured.outcome;
  Result result{.messages = outcome.messages,
                .bytes = outcome.bytes,
                .control_messages = outcome.control_messages,
                .wasted_rtrs = outcome.wasted_rtrs,
                .overlap = measured.overlap,
                .hidden = measured.hidden,
                .notes = scenario.notes,
                .links = by_link(scenario.machine.model, outcome),
                .ranks = by_rank(scenario.machine.model, outcome),
                .packets = outcome.packets,
                .flows = by_flow(scenario.machine.model, outcome),
                .queues = by_queue(scenario.machine.model, outcome),
                .picture = fabric_picture(scenario.machine.model, outcome)};
  if (result.packets) {
    result.packets->ports = {};
  }
  int slowest = 0;
  for (int rank = 0; rank < scenario.ranks; ++rank) {
    if (const double time = scenario.work.workload->reported_time(rank, outcome).value_or(0);
        time > result.time_us) {
      result.time_us = time;
      slowest = rank;
    }
  }
  result.timeline = outcome.timeline;
  result.timeline.queues = deepest_queues(scenario.machine.model, outcome, Timeline::most_queues);
  if (scenario.machine.model.names_sites()) {
    result.wan_bytes = outcome.wan_bytes;
    result.wan_hops = outcome.wan_hops;
  }
  for (const auto& caveat : {calibration_caveat(scenario, outcome), preset_caveat(scenario, outcome)}) {
    if (caveat) {
      result.notes.push_back(*caveat);
    }
  }
  if (const SimulationThreads threads = ThreadsScope::threads();
      threads.is_chosen && threads.count > 1 && !outcome.undivided_by.empty()) {
    result.notes.push_back(
        fmt::format("the simulation ran on one thread, because of {}", outcome.undivided_by));
  }
  std::ranges::move(buffer_notes(scenario, outcome), std::back_inserter(result.notes));
  name_algorithms(scenario, outcome, result);
  note_uncorrected(scenario, outcome, result);
  note_method(scenario, outcome, result);
  note_ideal_switches(scenario, outcome, result);
  name_striping(scenario, outcome, result);
  note_one_sided(scenario, outcome, result);
  if (scenario.machine.model.noise.skew > Time() && !scenario.work.workload->feels_skew()) {
    result.notes.push_back(
        fmt::format("{} does not time the ranks' start, so noise.skew has no effect", scenario.work.type));
  }
  scenario.work.workload->report(outcome, result);
  if (result.profile && result.time_us > 0) {
    result.communication_share = result.profile->mean_communication() / result.time_us;
  }
  if (scenario.prices) {
    add_cost(scenario.machine, *scenario.prices, result);
  }
  if (!outcome.paths.empty()) {
    result.path = critical_path(outcome, end_of_path(outcome, slowest, result.time_us), result.time_us);
  }
  return result;
}

}  // namespace hopcast
