#pragma once

#include <vector>

#include "models/machine/hardware.hpp"
#include "protocols/runtime/operation.hpp"
#include "protocols/runtime/settings.hpp"

namespace hopcast {

/// The core and the rail on which a step of a protocol runs.
struct Endpoint {
  CoreId core;
  int rail = 0;
  /// The peer shares the node's memory, or is reached by TCP, so no NIC can help.
  bool needs_core = false;
};

inline Endpoint endpoint_of(const Message& message, const Operation& operation) {
  return {operation.core_id(), message.rail, message.needs_core()};
}

/// MPI's progress engine: it decides who takes a protocol's next step, and when.
///
/// A rank that polls sees what has arrived only inside a wait or a test. A progress thread wakes for it, and
/// does the library's work while the rank computes. With offload the NIC does that at once, and takes every
/// later step of a rendezvous too.
class Progress {
 public:
  /// A progress thread uses the last of each rank's cores.
  Progress(Hardware& hardware, const MpiSettings& settings);

  /// Runs `handler` as soon as the rank can see something that has arrived.
  void notify(const Endpoint& endpoint, Action handler) {
    if (must_defer(endpoint)) {
      defer(endpoint.core.rank, handler);
    } else {
      handler();
    }
  }
  /// The same for `(owner->*Method)(subject)`, which the compiler can then inline.
  template <auto Method, class Owner, class Subject>
  void notify(const Endpoint& endpoint, Owner* owner, Subject& subject) {
    must_defer(endpoint) ? defer(endpoint.core.rank, Action::of<Method>(owner, subject))
                         : (owner->*Method)(subject);
  }

  /// Runs library work on the rank's core, or on its thread or NIC while that core computes.
  [[gnu::always_inline]] void run(const Endpoint& endpoint, const Work& work, Action done) {
    if (!helpers_.empty() && helpers_[endpoint.core.rank].computations > 0) [[unlikely]] {
      help(endpoint, work, done);
    } else {
      hardware_.cores.run({endpoint.core.rank, endpoint.core.index}, work, done);
    }
  }
  /// Like `run`, but with offload the NIC always takes the step.
  void perform(const Endpoint& endpoint, Work work, Action done);
  /// Like `perform`, but only once the rank can see what has arrived.
  void react(const Endpoint& endpoint, Work work, Action done);

  /// Runs the application's work. The rank stops polling.
  void compute(CoreId core, Time duration, Action done);
  /// The rank polls, from now until it computes.
  void poll(RankId rank) {
    if (states_[rank] == State::computing) {
      states_[rank] = State::polling;
      look(rank);
    }
  }
  /// The rank polls once.
  void look(RankId rank);

 private:
  enum class State : std::uint8_t { polling, computing };
  struct Notice {
    Action handler;
    Notice* next = nullptr;
  };
  struct Step {
    Endpoint endpoint;
    Work work;
    Action done;
  };
  /// A rank's thread, or its part of the NIC.
  struct Helper {
    RankId rank;
    int computations = 0;
    /// The core time that the thread has taken from the computation.
    Time taken;
    bool is_waking = false;
  };

  bool is_offloaded(const Endpoint& endpoint) const {
    return kind_ == ProgressKind::offload && !endpoint.needs_core;
  }
  bool must_defer(const Endpoint& endpoint) const {
    return states_[endpoint.core.rank] == State::computing && !is_offloaded(endpoint);
  }
  CoreId thread_of(RankId rank) const { return {rank, hardware_.machine.cores_per_rank - 1}; }
  void defer(RankId rank, Action handler);
  void wake(Helper& helper);
  void help(const Endpoint& endpoint, Work work, Action done);
  void take(Step& step);
  void computed(Step& step);

  Hardware& hardware_;
  Pool& pool_;
  ProgressKind kind_;
  ProgressThread thread_;
  std::vector<State> states_;
  LazyArray<Fifo<Notice>> inboxes_;
  std::vector<Helper> helpers_;  // none under polling
};

}  // namespace hopcast
