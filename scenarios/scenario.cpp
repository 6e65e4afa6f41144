#include "scenarios/scenario.hpp"

#include "scenarios/limits.hpp"
#include "sim/text.hpp"

namespace hopcast {
namespace {

Parameters mpi_parameters(MpiSettings& mpi) {
  return {
      value("eager_limit", mpi.eager_limit,
            "The longest message that is sent without waiting for its receive"),
      choice("rendezvous", mpi.rendezvous, {{"read", "RTS, RDMA read, FIN"}},
             "The protocol of longer messages"),
      choice("progress", mpi.progress, {{"polling", "Only inside a wait or a test"}},
             "When a rank sees what arrives"),
  };
}

void check_count(std::string_view what, std::int64_t count, std::int64_t limit) {
  if (count > limit) {
    throw InputError(fmt::format("machine: {} {} are past the limit of {}", count, what, limit));
  }
}

void settle_counts(Scenario& scenario, const Needs& needs) {
  Machine& machine = scenario.machine.model;
  const int filled = needs.ranks ? (*needs.ranks - 1) / machine.ranks_per_node + 1 : machine.nodes;
  scenario.machine.nodes = machine.nodes = scenario.machine.nodes.value_or(filled);
  scenario.machine.rails = machine.rails = scenario.machine.rails.value_or(needs.rails);
  machine.cores_per_rank = needs.cores_per_rank;
  check_count("ranks", std::int64_t{machine.nodes} * machine.ranks_per_node, most_ranks);
  check_count("NICs", std::int64_t{machine.nodes} * machine.rails, most_devices);
  check_count("cores", std::int64_t{machine.ranks()} * machine.cores_per_rank, most_devices);

  scenario.ranks = needs.ranks.value_or(machine.ranks());
  if (scenario.ranks > machine.ranks()) {
    throw InputError(
        fmt::format("the trace has {} ranks, but the machine holds {}; raise machine.nodes or leave it out",
                    scenario.ranks, machine.ranks()));
  }
  if (needs.rails > machine.rails) {
    throw InputError(
        fmt::format("the trace sends on nic {}, but the machine has {}; raise machine.rails or leave it out",
                    needs.rails - 1, counted(machine.rails, "rail")));
  }
  if (machine.rails > needs.rails) {
    scenario.notes.push_back(
        fmt::format("messages are not striped, so they use {} of the {} rails", needs.rails, machine.rails));
  }
}

}  // namespace

Parameter declare_scenario(Scenario& scenario) {
  const auto members = [&scenario]() -> Parameters {
    return {
        value("version", scenario.version, "The version of this format", {{1, scenario_version}}),
        choice("engine", scenario.machine.model.engine,
               {{"native", "Queues messages at every link, cut-through"}}, "How messages share links"),
        value("seed", scenario.seed, "Fixes every random choice"),
        declare_machine(scenario.machine).required(),
        section("mpi", "The MPI library", [&scenario] { return mpi_parameters(scenario.mpi); }),
        section("workload", "What is timed", [&scenario] { return scenario.work.parameters(); }).required(),
    };
  };
  return section("", "A machine, an MPI library and a workload", members);
}

void resolve(Scenario& scenario, FileCache& files) {
  const Needs needs = scenario.work.workload->load(files);
  scenario.notes = needs.notes;
  settle_counts(scenario, needs);
  in_context("workload", [&] { scenario.work.workload->prepare({scenario.ranks, scenario.seed}); });
}

}  // namespace hopcast
