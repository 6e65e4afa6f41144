#pragma once

#include <map>
#include <mutex>

#include "protocols/collectives/collective.hpp"
#include "scenarios/traces/recording.hpp"

namespace hopcast {

/// Runs the ranks of a recording. Several simulations may use it at once.
class Playback {
 public:
  /// `pace` is the picoseconds that a unit of the recording's work takes.
  Playback(std::shared_ptr<const Recording> recording, double pace)
      : recording_(std::move(recording)), pace_(pace) {}

  /// Runs one rank, and reports the time of each call to the world under the call's number. A lenient replay
  /// takes the earliest end for each waitall that is in doubt, and a strict one the latest.
  Task run(Communicator comm, bool is_lenient = false) const;

 private:
  class Player;

  std::shared_ptr<const Layout> layout_of(const TraceStep& step, std::vector<Amounts> counts, int own) const;

  std::shared_ptr<const Recording> recording_;
  double pace_;
  mutable std::mutex mutex_;
  /// The layouts of running collectives whose sizes are in the spool, so that all members share one.
  mutable std::map<std::int64_t, std::weak_ptr<const Layout>> layouts_;
};

}  // namespace hopcast
