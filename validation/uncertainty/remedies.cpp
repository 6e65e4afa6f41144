#include "validation/uncertainty/remedies.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

namespace hopcast {
namespace {

std::vector<Remedy> facts_to_state() {
  const auto fact = [](Unknown unknown, const char* key, const char* action) {
    return Remedy{{.key = key, .action = action}, {unknown}};
  };
  return {fact(Unknown::library, "mpi.library", "--set mpi.library=NAME"),
          fact(Unknown::topology, "machine.topology",
               "--set machine.topology.type=TYPE, with its keys or its file"),
          fact(Unknown::placement, "machine.placement",
               "--set machine.hosts=NAMES, or machine.placement=block if the nodes are neighbours"),
          fact(Unknown::background, "uncertainty.background",
               "--set uncertainty.background=1, if no other job shares the fabric")};
}

/// The OSU micro-benchmark of an operation; empty if there is none whose log we can read.
std::string osu_program(std::string operation) {
  const std::optional<Collective> collective = collective_named(operation);
  std::ranges::replace(operation, '-', '_');
  return collective && collective != Collective::scan && collective != Collective::reduce_scatter_block
             ? "osu_" + operation
             : "";
}

/// Runs of nccl-tests on ever more nodes, of the operations that the runs have.
void add_nccl_tests(std::span<const RunShape> runs, int max_nodes, std::vector<Remedy>& remedies) {
  using enum Unknown;
  const std::map<std::string, std::string> programs{
      {"allreduce", "all_reduce"}, {"allgather", "all_gather"}, {"reduce-scatter", "reduce_scatter"},
      {"alltoall", "alltoall"},    {"bcast", "broadcast"},      {"reduce", "reduce"}};
  const int most_nodes = std::min(std::ranges::max(runs, {}, &RunShape::nodes).nodes, max_nodes);
  const int gpus = std::ranges::max(runs, {}, &RunShape::ranks_per_node).ranks_per_node;
  const Bytes largest = std::max(std::ranges::max(runs, {}, &RunShape::size).size, gibibytes(1));
  std::map<std::string, std::vector<std::string>> algorithms;
  for (const RunShape& run : runs) {
    algorithms[programs.contains(run.benchmark) ? run.benchmark : "allreduce"].push_back(
        run.is_forced ? "" : run.algorithm);
  }
  for (const auto& [operation, own] : algorithms) {
    for (int next = gpus > 1 ? 1 : 2; next / 2 < most_nodes; next *= 2) {
      const int nodes = std::min(next, most_nodes);
      Remedy& remedy = remedies.emplace_back(Remedy{
          {.benchmark = operation,
           .nodes = nodes,
           .ranks_per_node = gpus,
           .action = fmt::format("NCCL_DEBUG=INFO srun -N {} --ntasks-per-node {} {}_perf -b 8 -e {} -f 2",
                                 nodes, gpus, programs.at(operation), largest.count())},
          nodes == 1 ? std::vector{shared_memory, memory} : std::vector{shared_memory, latency, bandwidth},
          MeasuredSeries{operation, nodes, gpus, Bytes(), largest}});
      remedy.series->algorithms = own;
    }
  }
}

class BenchmarkPlan {
 public:
  BenchmarkPlan(std::span<const RunShape> runs, const Scenario& scenario, int max_nodes)
      : runs_(runs),
        is_open_mpi_(scenario.library.starts_with("openmpi")),
        is_library_open_(scenario.uncertainty.is_open[Unknown::library] == true),
        nodes_(std::min(std::ranges::max(runs, {}, &RunShape::nodes).nodes, max_nodes)),
        ranks_per_node_(std::ranges::max(runs, {}, &RunShape::ranks_per_node).ranks_per_node),
        largest_(std::max(std::ranges::max(runs, {}, &RunShape::size).size, mebibytes(1))) {}

  void add_to(std::vector<Remedy>& remedies) const {
    using enum Unknown;
    if (nodes_ > 1) {
      remedies.push_back(run_of("ping-pong", "osu_latency", 2, 1, {latency, bandwidth}));
      remedies.push_back(run_of("stream", "osu_mbw_mr", 2, ranks_per_node_, {overhead, gap, bandwidth}));
    }
    if (ranks_per_node_ > 1) {
      remedies.push_back(run_of("ping-pong", "osu_latency", 1, 2, {shared_memory}));
    }
    // An alltoall loads the memory and the fabric, whatever the run is.
    std::set<std::string> operations{"alltoall"};
    for (const RunShape& run : runs_) {
      operations.insert(osu_program(run.benchmark).empty() ? "alltoall" : run.benchmark);
    }
    for (const std::string& operation : operations) {
      for (int nodes = ranks_per_node_ > 1 ? 1 : 2; nodes / 2 < nodes_; nodes *= 2) {
        remedies.push_back(collective(operation, std::min(nodes, nodes_)));
      }
    }
  }

 private:
  Remedy run_of(const std::string& benchmark, const std::string& program, int nodes, int ranks_per_node,
                std::vector<Unknown> determines) const {
    const std::string mapping = is_open_mpi_ ? fmt::format("--map-by ppr:{}:node", ranks_per_node)
                                             : fmt::format("-ppn {}", ranks_per_node);
    const std::string sizes = benchmark == "barrier" ? "" : fmt::format(" -m {}", largest_.count());
    return {{.benchmark = benchmark,
             .nodes = nodes,
             .ranks_per_node = ranks_per_node,
             .action = fmt::format("mpirun -n {} {} {}{}", nodes * ranks_per_node, mapping, program, sizes)},
            std::move(determines),
            MeasuredSeries{benchmark, nodes, ranks_per_node, Bytes(), largest_}};
  }

  /// It shows the library's own algorithms, which we take to be those of the runs.
  Remedy collective(const std::string& operation, int nodes) const {
    Remedy remedy = run_of(operation, osu_program(operation) + " -f", nodes, ranks_per_node_, {});
    for (const RunShape& run : runs_) {
      if (!run.is_forced) {
        remedy.series->algorithms.push_back(run.algorithm);
      }
    }
    if (ranks_per_node_ > 1 && operation != "barrier") {
      remedy.determines.push_back(Unknown::memory);
    }
    if (is_reduction(*collective_named(operation))) {
      remedy.determines.push_back(Unknown::core);
    }
    // Without its name, a calibration on collectives takes the library as unknown, which can be further off
    // than the preset's.
    if (is_library_open_) {
      remedy.determines.push_back(Unknown::library);
      remedy.suggestion.key = "mpi.library";
      remedy.suggestion.action += "  # calibrate with --set mpi.library=NAME";
    }
    return remedy;
  }

  std::span<const RunShape> runs_;
  bool is_open_mpi_;
  bool is_library_open_;
  int nodes_;
  int ranks_per_node_;
  Bytes largest_;
};

}  // namespace

std::vector<Remedy> remedies_for(std::span<const RunShape> runs, const Scenario& scenario, int max_nodes) {
  std::vector<Remedy> remedies = facts_to_state();
  scenario.mpi.nccl ? add_nccl_tests(runs, max_nodes, remedies)
                    : BenchmarkPlan(runs, scenario, max_nodes).add_to(remedies);
  return remedies;
}

}  // namespace hopcast
