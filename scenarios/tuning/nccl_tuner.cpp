// The file is that of plugins/tuner/example in NCCL's source. That plugin gives a call one channel unless a
// line names a count, so our lines name one for every size of every operation.

#include "scenarios/tuning/nccl_tuner.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <map>

#include "protocols/collectives/collective.hpp"
#include "protocols/nccl/tuning.hpp"
#include "scenarios/format/json.hpp"
#include "scenarios/format/scenario.hpp"
#include "scenarios/tuning/attempts.hpp"

namespace hopcast {
namespace {

/// NCCL's plans on all ranks of one job.
class JobPlans {
 public:
  explicit JobPlans(Scenario scenario)
      : scenario_(std::move(scenario)),
        group_(Group::range(0, scenario_.ranks)),
        links_(scenario_.machine.model),
        topology_(group_, scenario_.machine.model, links_, *scenario_.mpi.nccl),
        tuning_(topology_, *scenario_.mpi.nccl) {}

  int nodes() const { return topology_.node_count(); }
  /// The plans that NCCL has enabled, with its own choice first. `total` is the size of the whole vector.
  std::vector<NcclPlan> enabled(Collective operation, Bytes total) const {
    const int ranks = group_.size();
    const Bytes element = size_of(Datatype::single);
    const Bytes block = element * total.in_whole(element * ranks);
    const Layout layout({.operation = operation,
                         .size = is_sized_by_block(operation) ? block : total,
                         .element = total.count() % element.count() == 0 ? element : Bytes(1)},
                        ranks);
    const std::optional<InNetwork>& switches = scenario_.machine.model.cluster(0).in_network;
    return tuning_.enabled_plans(layout.call(0, 0), switches && switches->streaming ? "" : "switches");
  }

  /// The plan for each size that was simulated.
  std::map<std::pair<Collective, Bytes>, NcclPlan> tuned;

 private:
  Scenario scenario_;
  Group group_;
  GpuLinks links_;
  NcclTopology topology_;
  NcclTuning tuning_;
};

Bytes total_of(const OpenMpiRule& call) {
  return is_sized_by_block(call.operation) ? call.size * call.ranks : call.size;
}

std::string plugin_name(std::string_view name) {
  std::string text(name);
  std::ranges::replace(text, '-', '_');
  return text;
}

/// A size that was simulated stands for those up to half way to the next, and at most twice as far from it.
/// All others keep NCCL's own plan, as of the nearest power of two.
std::string lines_for(const JobPlans& job, int ranks, Collective operation) {
  std::map<Bytes, NcclPlan> plans;
  for (const auto& [call, plan] : job.tuned) {
    if (call.first == operation) {
      plans[call.second] = plan;
    }
  }
  const std::map<Bytes, NcclPlan> simulated = plans;
  for (Bytes size(8); size <= gibibytes(16); size = size * 2) {
    if (simulated.lower_bound(size / 2) == simulated.upper_bound(size * 2)) {
      plans[size] = job.enabled(operation, size).front();
    }
  }
  const auto settings_of = [](const NcclPlan& plan) {
    return fmt::format("{},{},{}", plugin_name(name_of(plan.algorithm)), name_of(plan.protocol),
                       plan.channels);
  };
  std::string name = operation == Collective::bcast ? "broadcast" : std::string(name_of(operation));
  std::erase(name, '-');
  std::string lines;
  std::int64_t first = 0;
  for (auto plan = plans.begin(); plan != plans.end(); ++plan) {
    const auto next = std::next(plan);
    if (next == plans.end() || settings_of(next->second) != settings_of(plan->second)) {
      const std::int64_t last =
          next == plans.end()
              ? Bytes::max().count() - 1
              : static_cast<std::int64_t>(std::sqrt(static_cast<double>(plan->first.count()) *
                                                    static_cast<double>(next->first.count())));
      lines += fmt::format("{},{},{},{},{},{},-1,-1\n", name, std::exchange(first, last + 1), last,
                           settings_of(plan->second), job.nodes(), ranks);
    }
  }
  return lines;
}

std::vector<TuningAttempt> nccl_attempts(std::span<const ScenarioSet> sets, std::map<int, JobPlans>& jobs) {
  std::vector<TuningAttempt> attempts;
  for (const ScenarioSet& set : sets) {
    const Collective operation =
        collective_named(plain_text(Json::parse(set.given("workload.operation")))).value();
    for (std::size_t point = 0; point < set.size(); ++point) {
      const Scenario scenario = in_context("at " + set.describe(point), [&] { return set.scenario(point); });
      if (scenario.ranks < 2) {
        throw InputError("there is nothing to tune for one rank");
      }
      JobPlans& job = jobs.try_emplace(scenario.ranks, scenario).first->second;
      OpenMpiRule call{operation, scenario.ranks, size_at(set, point)};
      const std::vector<NcclPlan> plans = job.enabled(operation, total_of(call));
      if (!job.tuned.emplace(std::pair(operation, total_of(call)), plans.front()).second) {
        throw InputError(fmt::format("the sweep has {} ranks and {} twice; tune each layout by itself",
                                     call.ranks, call.size));
      }
      attempts.push_back({&set, point, call});
      for (const NcclPlan& plan : std::span(plans).subspan(1)) {
        call.choice = {call.choice.id + 1, name_of(plan.algorithm)};
        attempts.push_back({&set, point, call, [operation, plan](Scenario& forced) {
                              forced.mpi.collectives.algorithms.at(static_cast<std::size_t>(operation)) =
                                  name_of(plan.algorithm);
                              forced.mpi.nccl->protocol = plan.protocol;
                            }});
      }
    }
  }
  return attempts;
}

}  // namespace

void tune_nccl(std::span<const ScenarioSet> sets, int threads, const OnProgress& on_progress,
               TuningResult& result) {
  std::map<int, JobPlans> jobs;
  std::vector<TuningAttempt> attempts = nccl_attempts(sets, jobs);
  carry_out(attempts, threads, on_progress, result.notes);
  for (auto first = attempts.begin(); first != attempts.end();) {
    const auto last = std::find_if(first + 1, attempts.end(),
                                   [](const TuningAttempt& each) { return each.rule.choice.id == 0; });
    const OpenMpiRule& best = result.calls.emplace_back(choose_best({first, last}).front()).rule;
    JobPlans& job = jobs.at(best.ranks);
    job.tuned.at({best.operation, total_of(best)}) =
        job.enabled(best.operation, total_of(best)).at(best.choice.id);
    first = last;
  }
  result.nccl_file =
      "# For NCCL's example tuner plugin, from Hopcast. Name this file in NCCL_TUNER_CONFIG_FILE.\n"
      "# collective_type,min_bytes,max_bytes,algorithm,protocol,channels,nNodes,nRanks,numPipeOps,regBuff\n";
  for (const auto& [ranks, job] : jobs) {
    for (const Collective operation : nccl_tuned_operations) {
      *result.nccl_file += lines_for(job, ranks, operation);
    }
  }
  result.notes.emplace_back(
      "NCCL's example plugin gives one channel to a call that no line covers, so tune for the nodes and "
      "ranks of every "
      "communicator that the program has");
}

}  // namespace hopcast
