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

  /// It accounts the time of each call to the world, by the call's number.
  Task run(Communicator comm) const;

 private:
  class Player;

  std::shared_ptr<const Layout> layout_of(const TraceStep& step, std::vector<Amounts> counts, int own) const;

  std::shared_ptr<const Recording> recording_;
  double pace_;
  mutable std::mutex mutex_;
  /// Of the collectives with a table that some rank is in, so that the members share one.
  mutable std::map<std::int64_t, std::weak_ptr<const Layout>> layouts_;
};

}  // namespace hopcast
