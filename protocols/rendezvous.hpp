#pragma once

#include "protocols/observer.hpp"
#include "protocols/registrations.hpp"
#include "protocols/signals.hpp"
#include "protocols/striping.hpp"

namespace hopcast {

/// What the protocols have in common.
struct Services {
  Services(Hardware& machine, const MpiSettings& mpi, int timed_ranks)
      : hardware(machine),
        pool(machine.simulator.pool()),
        settings(mpi),
        tally{timed_ranks},
        progress(machine, mpi),
        signals(machine, progress, tally),
        striping(machine, mpi),
        registrations(machine) {}

  Hardware& hardware;
  Pool& pool;
  const MpiSettings& settings;
  Tally tally;
  Progress progress;
  Signals signals;
  Striping striping;
  Registrations registrations;
  DataObserver* observer = nullptr;
};

/// Moves a long message between nodes, and completes both its operations.
class Rendezvous {
 public:
  Rendezvous() = default;
  Rendezvous(const Rendezvous&) = delete;
  Rendezvous& operator=(const Rendezvous&) = delete;
  virtual ~Rendezvous() = default;

  /// The sender's work before its request to send (RTS), beside the overhead.
  virtual Time prepare(const Message& /*message*/) { return {}; }
  /// The RTS has met a receive. Its overhead is still to pay, so that the answer follows with no break.
  virtual void start(Message& message) = 0;
};

}  // namespace hopcast
