#pragma once

#include <algorithm>
#include <vector>

#include "models/hardware.hpp"

namespace hopcast {

/// When each of `transfers` arrives, if all start at time zero.
inline std::vector<Time> deliveries(const Machine& machine, const std::vector<Transfer>& transfers) {
  struct Clock {
    Simulator simulator;
    void note(Time& time) const { time = simulator.now(); }
  } clock;
  Hardware hardware(clock.simulator, machine);
  std::vector<Time> times(transfers.size(), Time::max());
  for (std::size_t i = 0; i < transfers.size(); ++i) {
    hardware.network.send(transfers[i], Action::of<&Clock::note>(&clock, times[i]));
  }
  clock.simulator.run();
  return times;
}

inline Time last_delivery(const Machine& machine, const std::vector<Transfer>& transfers) {
  return std::ranges::max(deliveries(machine, transfers));
}

}  // namespace hopcast
