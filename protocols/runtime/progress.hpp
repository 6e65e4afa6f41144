#pragma once

#include <vector>

#include "models/machine/hardware.hpp"
#include "protocols/runtime/operation.hpp"
#include "protocols/runtime/settings.hpp"

namespace hopcast {

/// Where a step of a protocol belongs.
struct Endpoint {
  CoreId core;
  int rail = 0;
  /// Its peer shares the node's memory, or is reached by TCP, so no NIC can help.
  bool needs_core = false;
};

inline Endpoint endpoint_of(const Message& message, const Operation& operation) {
  return {operation.core_id(), message.rail, message.needs_core()};
}

/// Who takes a protocol's next step, and when.
///
/// A rank that polls sees what has arrived only inside a wait or a test. A progress thread wakes for it, and
/// does the library's work while the rank computes. With offload the NIC does that at once, and takes every
/// later step of a rendezvous too.
class Progress {
 public:
  /// A thread has the last of each rank's cores.
  Progress(Hardware& hardware, const MpiSettings& settings);

  /// Runs `handler` as soon as the rank can see something that has arrived.
  void notify(const Endpoint& station, Action handler) {
    if (overlooks(station)) {
      defer(station.core.rank, handler);
    } else {
      handler();
    }
  }

  /// The library's work, which is for the core unless that computes and has a helper.
  [[gnu::always_inline]] void run(const Endpoint& station, const Work& work, Action done) {
    if (!helpers_.empty() && helpers_[station.core.rank].computations > 0) [[unlikely]] {
      help(station, work, done);
    } else {
      hardware_.cores.run({station.core.rank, station.core.index}, work, done);
    }
  }
  /// A step that a NIC with offload always takes.
  void perform(const Endpoint& station, Work work, Action done);
  /// The same, once the rank has seen the need.
  void react(const Endpoint& station, Work work, Action done);

  /// The application's work. The rank polls no more.
  void compute(CoreId core, Time duration, Action done);
  /// The rank polls, from now until it computes.
  void poll(RankId rank) {
    if (away_[rank]) {
      away_[rank] = false;
      look(rank);
    }
  }
  /// The rank polls once.
  void look(RankId rank);

 private:
  struct Notice {
    Action handler;
    Notice* next = nullptr;
  };
  struct Step {
    Endpoint station;
    Work work;
    Action done;
  };
  /// A rank's thread, or its part of the NIC.
  struct Helper {
    RankId rank;
    int computations = 0;
    /// What the thread has taken from the computation.
    Time taken;
    bool is_waking = false;
  };

  bool is_offloaded(const Endpoint& station) const {
    return kind_ == ProgressKind::offload && !station.needs_core;
  }
  bool overlooks(const Endpoint& station) const { return away_[station.core.rank] && !is_offloaded(station); }
  CoreId thread_of(RankId rank) const { return {rank, hardware_.machine.cores_per_rank - 1}; }
  void defer(RankId rank, Action handler);
  void wake(Helper& helper);
  void help(const Endpoint& station, Work work, Action done);
  void take(Step& step);
  void computed(Step& step);

  Hardware& hardware_;
  Pool& pool_;
  ProgressKind kind_;
  ProgressThread thread_;
  std::vector<bool> away_;
  std::vector<Fifo<Notice>> inboxes_;
  std::vector<Helper> helpers_;  // none under polling
};

}  // namespace hopcast
