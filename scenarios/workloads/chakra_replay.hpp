#pragma once

#include "scenarios/traces/chakra_player.hpp"
#include "scenarios/workloads/workload.hpp"

namespace hopcast {

/// The part of the `trace` workload that replays Chakra. Its calls are those of a Workload.
class ChakraReplay {
 public:
  /// With `passes_over`, a call that cannot be replayed takes its recorded time.
  WorkloadRequirements load(FileCache& files, const std::filesystem::path& file,
                            std::optional<std::filesystem::path> groups_file, bool passes_over);
  void prepare(const Job& job, double compute_scale, std::optional<double> flops);
  Task run(Communicator& comm, bool buffers_sends) const { return playback_->run(comm, buffers_sends); }
  void report(const Outcome& outcome, Result& result) const;

  /// Whether some computation has flops in place of a time.
  bool counts_flops() const { return std::ranges::any_of(trace_->ranks, &ChakraGraph::counts_flops); }

 private:
  std::shared_ptr<const ChakraTrace> trace_;
  std::shared_ptr<const ChakraGroups> groups_ = std::make_shared<ChakraGroups>();
  std::optional<ChakraPlayback> playback_;
  std::vector<std::string> notes_;
};

}  // namespace hopcast
