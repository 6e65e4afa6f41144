#pragma once

#include "scenarios/traces/chakra_trace.hpp"

namespace hopcast {

/// A Chakra trace on a job's ranks. A trace of one rank is played by them all.
class ChakraPlayback {
 public:
  struct Rates {
    double compute_scale = 1;
    // For computation that has no recorded time.
    double flops = 1;
    Rate memory;
  };

  /// A group that neither `given` nor the trace describes consists of the ranks that use its name. Throws
  /// InputError if the ranks' calls do not fit together.
  ChakraPlayback(std::shared_ptr<const ChakraTrace> trace, const ChakraGroups& given, int ranks,
                 const Rates& rates);

  /// A rank's threads and streams run at once, each on a core of its own after the first. The time in which
  /// it has calls open and its GPU is idle goes to World::account. With `buffers_sends`, no node waits for a
  /// send.
  Task run(Communicator& comm, bool buffers_sends) const;

  const std::vector<std::string>& notes() const { return notes_; }

 private:
  class Player;
  struct Team {
    Group members;
    /// Its collectives, in order.
    std::vector<const Layout*> calls;
  };

  const ChakraGraph& graph_of(int rank) const { return trace_->ranks[trace_->ranks.size() == 1 ? 0 : rank]; }
  void form_teams(const ChakraGroups& given, int ranks);
  void match_collectives();
  void check_peers() const;

  std::shared_ptr<const ChakraTrace> trace_;
  Rates rates_;
  std::map<std::string, Team> teams_;
  std::map<std::tuple<Collective, Bytes, int>, Layout> layouts_;
  std::vector<std::string> notes_;
};

}  // namespace hopcast
