#pragma once

#include <algorithm>
#include <vector>

#include "models/machine/hardware.hpp"
#include "sim/process/worker.hpp"

namespace hopcast {

/// When each of `transfers` arrives, if all start at time zero.
inline std::vector<Time> deliveries(const Machine& machine, const std::vector<Transfer>& transfers) {
  struct Clock {
    Simulator simulator;
    void note(Time& time) const { time = simulator.now(); }
  } clock;
  Hardware hardware(clock.simulator, machine, machine.ranks());
  std::vector<Time> times(transfers.size(), Time::max());
  for (std::size_t i = 0; i < transfers.size(); ++i) {
    hardware.network.send(transfers[i], Action::of<&Clock::note>(&clock, times[i]));
  }
  clock.simulator.run();
  return times;
}

/// The same in a worker process, as the simgrid engine needs.
inline std::vector<Time> deliveries_under(EngineKind engine, Machine machine,
                                          const std::vector<Transfer>& transfers) {
  machine.engine = engine;
  const std::string bytes = in_worker_process([&] {
    const std::vector<Time> times = deliveries(machine, transfers);
    return std::string(reinterpret_cast<const char*>(times.data()), times.size() * sizeof(Time));
  });
  std::vector<Time> times(transfers.size());
  std::ranges::copy(bytes, reinterpret_cast<char*>(times.data()));
  return times;
}

inline Time last_delivery(const Machine& machine, const std::vector<Transfer>& transfers) {
  return std::ranges::max(deliveries(machine, transfers));
}

}  // namespace hopcast
