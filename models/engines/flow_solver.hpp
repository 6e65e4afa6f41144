#pragma once

#include <memory>
#include <span>

#include "sim/kernel/simulator.hpp"
#include "topologies/shapes/wiring.hpp"

namespace hopcast {

/// Shares links among flows by max-min fairness, with SimGrid's model under our clock.
///
/// SimGrid allows one engine in a process, once. So a run that makes a solver belongs in a worker process.
class FlowSolver {
 public:
  /// `capacities` are in units per second, one for each link. Throws InputError if there are too many links.
  FlowSolver(Simulator& simulator, std::span<const double> capacities);
  FlowSolver(const FlowSolver&) = delete;
  FlowSolver& operator=(const FlowSolver&) = delete;
  ~FlowSolver();

  /// Flows that end together report in the order in which they started.
  void start(std::span<const LinkId> route, std::uint64_t units, Action done);

 private:
  class SimGrid;
  std::unique_ptr<SimGrid> simgrid_;
};

}  // namespace hopcast
