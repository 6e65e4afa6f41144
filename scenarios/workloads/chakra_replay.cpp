#include "scenarios/workloads/chakra_replay.hpp"

#include "sim/units/text.hpp"

namespace hopcast {

WorkloadRequirements ChakraReplay::load(FileCache& files, const std::filesystem::path& file,
                                        std::optional<std::filesystem::path> groups_file, bool passes_over) {
  trace_ = files.get(file, read_chakra);
  groups_file = groups_file ? groups_file : chakra_groups_beside(file);
  if (groups_file) {
    groups_ = files.get(*groups_file, read_chakra_groups);
  }
  WorkloadRequirements needs;
  std::set<std::string> notes;
  for (int rank = 0; const ChakraGraph& graph : trace_->ranks) {
    if (!graph.unreplayable.empty() && !passes_over) {
      throw InputError(
          fmt::format("{}: on rank {}, {}, so it cannot be replayed.\nTo give such calls the time that they "
                      "took, with their "
                      "waiting, set workload.unreplayable to as-measured.",
                      file.string(), rank, graph.unreplayable));
    }
    if (!graph.unreplayable.empty()) {
      notes.insert("its calls that lack a peer or a size take the time that they took, with their waiting");
    }
    notes.insert(graph.notes.begin(), graph.notes.end());
    needs.cores_per_rank = std::max(needs.cores_per_rank, graph.streams + 1);
    ++rank;
  }
  std::ranges::transform(notes, std::back_inserter(needs.notes),
                         [](const std::string& note) { return "the trace: " + note; });
  if (trace_->ranks.size() > 1) {
    needs.ranks = static_cast<int>(trace_->ranks.size());
  }
  return needs;
}

void ChakraReplay::prepare(const Job& job, double compute_scale, std::optional<double> flops) {
  const std::optional<Gpu> gpu = counts_flops() ? common_gpu(job) : std::nullopt;
  if (counts_flops() && !flops && !gpu) {
    throw InputError(R"(the trace counts flops and the machine has no GPUs, so give a rank's "flops")");
  }
  const ChakraPlayback::Rates rates{compute_scale, flops.value_or(gpu ? gpu->flops / 2 : 1),
                                    gpu ? gpu->memory_bandwidth : Rate()};
  notes_ = playback_.emplace(trace_, *groups_, job.ranks, rates).notes();
  if (counts_flops() && !flops) {
    notes_.push_back(
        fmt::format("the trace counts flops, and a GPU is assumed to do {:.0f} Tflop/s; set workload.flops",
                    rates.flops / 1e12));
  }
  if (trace_->ranks.size() == 1) {
    notes_.push_back(fmt::format("the trace has one rank's file, which the job's {} all replay",
                                 counted(job.ranks, "rank")));
  }
}

void ChakraReplay::report(const Outcome& outcome, Result& result) const {
  result.notes.insert(result.notes.end(), notes_.begin(), notes_.end());
  result.profile = {{"exposed"}, {outcome.messages}, outcome.finished, outcome.in_calls};
  result.profile->in_calls.resize(outcome.finished.size());
}

}  // namespace hopcast
