#pragma once

#include "protocols/runtime/data_observer.hpp"
#include "protocols/runtime/wan_counters.hpp"
#include "protocols/transports/control_messages.hpp"
#include "protocols/transports/registrations.hpp"
#include "protocols/transports/striping.hpp"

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
        registrations(machine) {
    if (!machine.machine.sites.empty()) {
      crossings.emplace(machine.machine, timed_ranks);
    }
    is_watched = crossings || machine.watchers.any();
  }

  /// Between two ranks, through shared memory if `local`.
  Bytes eager_limit(RankId a, RankId b, bool local = false) const {
    if (hardware.machine.crosses_sites(a, b)) [[unlikely]] {
      return settings.wan_eager_limit.value_or(Bytes::max());
    }
    const EagerLimits limits = settings.limits_at(hardware.machine.site_of(a));
    return local ? limits.shared_memory.value_or(limits.network) : limits.network;
  }
  /// The size if it is, and otherwise zero. A bare RDMA transfer that long costs what a rendezvous's data
  /// does.
  Bytes above_eager_limit(RankId a, RankId b, Bytes size, bool local = false) const {
    return size > eager_limit(a, b, local) ? size : Bytes();
  }
  /// The costs of the rank's NICs.
  const LogGPTable& loggp(RankId rank) const { return hardware.machine.cluster_of(rank).loggp; }

  Hardware& hardware;
  Pool& pool;
  const MpiSettings& settings;
  ProtocolCounters tally;
  Progress progress;
  ControlMessages signals;
  Striping striping;
  Registrations registrations;
  /// If there are sites.
  std::optional<WanCounters> crossings;
  DataObserver* observer = nullptr;
  /// By either of those, or by the hardware's watchers.
  bool is_watched = false;
};

/// Moves a long message between nodes, and completes both its operations.
class Rendezvous {
 public:
  Rendezvous() = default;
  Rendezvous(const Rendezvous&) = delete;
  Rendezvous& operator=(const Rendezvous&) = delete;
  virtual ~Rendezvous() = default;

  /// The RTS has met a receive. Its overhead is still to pay, so that the answer follows with no break.
  virtual void start(Message& message) = 0;
};

}  // namespace hopcast
