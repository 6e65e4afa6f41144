#pragma once

#include "models/cores.hpp"
#include "models/network.hpp"

namespace hopcast {

/// A machine at work: all that the protocols use.
struct Hardware {
  Hardware(Simulator& clock, const Machine& description)
      : simulator(clock), machine(description), cores(clock, description), network(clock, description) {}

  /// The costs of a message between two ranks.
  const LogGPTable& loggp(RankId /*source*/, RankId /*destination*/) const { return machine.loggp; }

  Simulator& simulator;
  const Machine& machine;
  Cores cores;
  Network network;
};

}  // namespace hopcast
