#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "models/machine/hardware.hpp"
#include "sim/process/worker.hpp"

namespace hopcast {

/// When each of `transfers` arrives. Without `starts`, all start at time zero.
inline std::vector<Time> deliveries(const Machine& machine, const std::vector<Transfer>& transfers,
                                    const std::vector<Time>& starts = {}) {
  Simulator simulator;
  Hardware hardware(simulator, machine, machine.ranks());
  std::vector<Time> times(transfers.size(), Time::max());
  struct Sender {
    Hardware& hardware;
    const Transfer& transfer;
    Time& time;

    void send() { hardware.network.send(transfer, Action::of<&Sender::note>(this)); }
    void note() { time = hardware.simulator.now(); }  // NOLINT(readability-make-member-function-const)
  };
  std::deque<Sender> senders;
  for (std::size_t i = 0; i < transfers.size(); ++i) {
    senders.push_back({hardware, transfers[i], times[i]});
    simulator.at(starts.empty() ? Time() : starts[i], Action::of<&Sender::send>(&senders.back()));
  }
  simulator.run();
  return times;
}

/// The same in a worker process, as the simgrid engine needs.
inline std::vector<Time> deliveries_under(EngineKind engine, Machine machine,
                                          const std::vector<Transfer>& transfers,
                                          const std::vector<Time>& starts = {}) {
  machine.engine = engine;
  const std::string bytes = in_worker_process([&] {
    const std::vector<Time> times = deliveries(machine, transfers, starts);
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
