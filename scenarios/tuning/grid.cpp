#include "scenarios/tuning/grid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <bit>

#include "scenarios/format/json.hpp"
#include "scenarios/format/scenario.hpp"
#include "scenarios/tuning/nccl_tuner.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

/// The workload may still lack its operation.
bool runs_nccl(ScenarioSet scenarios) {
  scenarios.set("workload.operation", "allreduce");
  return scenarios.machine(0).library == "nccl";
}

class Grid {
 public:
  Grid(const ScenarioSet& scenarios, std::vector<std::string>& notes)
      : set_(scenarios.copy()), notes_(notes) {}

  std::vector<ScenarioSet> by_operation() {
    settle_workload();
    is_nccl_ = runs_nccl(set_.copy());
    const std::vector<std::string> operations = take_operations();
    settle_library();
    refuse_other_sweeps();
    const bool has_sizes = is_swept("workload.size");
    if (!has_sizes) {
      const char* usual_sizes = is_nccl_ ? "1KiB:1GiB:x4" : "8B:1MiB:x2";
      note_if(!given("workload.size").is_null(),
              fmt::format("workload.size is not swept, so the sizes are {}", usual_sizes));
      set_.sweep("workload.size", usual_sizes);
    }
    // NCCL's lines hold for one count of ranks, and not up to the next.
    if (!is_nccl_ && !is_swept("machine.nodes") && !is_swept("machine.ranks_per_node")) {
      sweep_ranks();
    }
    std::vector<ScenarioSet> sets;
    for (const std::string& operation : operations) {
      ScenarioSet& set = sets.emplace_back(set_.copy());
      set.set("workload.operation", operation);
      if (operation == "barrier") {
        set.sweep("workload.size", "0");
      } else if (is_nccl_ && !has_sizes && operation == "allgather") {
        set.sweep("workload.size", "64B:16MiB:x4");  // of each rank's block
      }
    }
    return sets;
  }

 private:
  /// Above the preset.
  Json given(std::string_view key) const { return Json::parse(set_.given(key)); }

  bool is_swept(std::string_view key) const {
    return std::ranges::count(set_.swept_keys(), key, &SweptKey::key) > 0;
  }

  void note_if(bool condition, std::string text) {
    if (condition) {
      notes_.push_back(std::move(text));
    }
  }

  void set_aside(const char* key) {
    note_if(is_swept(key) || !given(key).is_null(),
            fmt::format("tune compares with the library's own choice, so it sets {} aside", key));
    set_.set(key, "null");
  }

  void settle_workload() {
    const Json type = given("workload.type");
    if (!type.is_null() && !same_name(plain_text(type), "collective")) {
      notes_.push_back(
          fmt::format("tune times collectives, so it sets the {} workload aside", plain_text(type)));
      set_.set("workload", "null");
    }
    set_.set("workload.type", "collective");
    for (const char* key :
         {"workload.algorithm", "workload.segment", "workload.radix", "workload.window", "workload.ports"}) {
      set_aside(key);
    }
    const Json workload = given("workload");
    const std::array known{"type", "operation", "size", "root", "datatype", "operator", "method"};
    for (const auto& [key, value] : workload.items()) {
      if (!value.is_null() && std::ranges::count(known, key) == 0) {
        throw InputError(
            fmt::format("a rule is for a blocking call on all ranks, so tune takes no workload.{}", key));
      }
    }
  }

  void settle_library() {
    set_aside("mpi.algorithms");
    set_aside("mpi.rules");
    set_aside("mpi.corrections");  // only the algorithms that were measured have any
    if (is_nccl_) {
      set_aside("mpi.nccl.protocol");
      set_aside("mpi.nccl.channels");
    } else if (const std::string library = set_.machine(0).library; !library.starts_with("openmpi")) {
      notes_.push_back(fmt::format(
          "the rules are for Open MPI, so the default is that of openmpi-4.1, not of {}", library));
      set_.set("mpi.library", "openmpi-4.1");
    }
  }

  std::vector<std::string> take_operations() {
    std::vector<std::string> tunable;
    std::ranges::transform(is_nccl_ ? std::vector(nccl_tuned_operations.begin(), nccl_tuned_operations.end())
                                    : open_mpi_operations(),
                           std::back_inserter(tunable),
                           [](Collective operation) { return std::string(name_of(operation)); });
    if (const Json one = given("workload.operation"); !one.is_null() && !is_swept("workload.operation")) {
      set_.sweep("workload.operation", plain_text(one));
    }
    const std::vector<SweptKey> swept = set_.swept_keys();
    const auto asked = std::ranges::find(swept, "workload.operation", &SweptKey::key);
    std::vector<std::string> names;
    for (const Cell& label : asked == swept.end() ? std::span<const Cell>() : asked->labels) {
      if (std::ranges::count(tunable, label.exact()) == 0) {
        throw InputError(fmt::format("tune writes no rules for {}; it does for {}", quote(label.exact()),
                                     fmt::join(tunable, ", ")));
      }
      if (std::ranges::count(names, label.exact()) == 0) {
        names.push_back(label.exact());
      }
    }
    set_.set("workload.operation", "barrier");
    return names.empty() ? tunable : names;
  }

  void refuse_other_sweeps() const {
    for (const SweptKey& swept : set_.swept_keys()) {
      if (swept.key != "workload.size" && swept.key != "machine.nodes" &&
          swept.key != "machine.ranks_per_node") {
        throw InputError(fmt::format(
            "rules depend only on the operation, the ranks and the size, so choose one {} with `settings`",
            swept.key));
      }
    }
  }

  /// Of nodes up to the machine's own, or on one node, of ranks. What wins at a power of two often loses
  /// beside it, so each is followed by the next count, whose rule then holds up to the next power.
  void sweep_ranks() {
    const Scenario whole = set_.machine(0);
    const Machine& machine = whole.machine.model;
    if (machine.names_sites()) {
      return;
    }
    const bool by_nodes = machine.nodes > 1;
    const char* key = by_nodes ? "machine.nodes" : "machine.ranks_per_node";
    const int most = by_nodes ? machine.nodes : machine.ranks_per_node;
    std::vector<int> counts;
    for (int count = by_nodes && machine.ranks_per_node > 1 ? 1 : 2; count < most;
         count = std::has_single_bit(static_cast<unsigned>(count)) ? count + 1 : 2 * (count - 1)) {
      ScenarioSet smaller = set_.copy();
      smaller.set(key, std::to_string(count));
      try {
        smaller.scenario(0);
        counts.push_back(count);
      } catch (const InputError& error) {
        notes_.push_back(fmt::format("{}={} is left out: {}", key, count, error.what()));
      }
    }
    counts.push_back(most);
    set_.sweep(key, fmt::to_string(fmt::join(counts, ",")));
  }

  ScenarioSet set_;
  std::vector<std::string>& notes_;
  bool is_nccl_ = false;
};

}  // namespace

std::vector<ScenarioSet> tuning_grid(const ScenarioSet& scenarios, std::vector<std::string>& notes) {
  return Grid(scenarios, notes).by_operation();
}

}  // namespace hopcast
