#pragma once

#include <vector>

#include "models/hardware.hpp"
#include "protocols/operation.hpp"
#include "protocols/settings.hpp"

namespace hopcast {

/// Who takes a protocol's next step, and when. A rank that polls sees what has arrived only inside a wait or
/// a test. With offload, the NIC matches messages and takes the steps of a rendezvous at once.
class Progress {
 public:
  Progress(Hardware& hardware, const MpiSettings& settings);

  /// Runs `handler` as soon as `rank` can see a part of `message` that has arrived.
  void notify(const Message& message, RankId rank, Action handler) {
    if (away_[rank] && !is_offloaded(message)) {
      inboxes_[rank].push(pool_.make(Notice{handler}));
    } else {
      handler();
    }
  }

  /// A step for `operation`, on its core or its NIC.
  void perform(const Message& message, const Operation& operation, Work work, Action done);
  /// The same, once the rank has seen the need.
  void react(const Message& message, const Operation& operation, Work work, Action done);

  /// The rank goes back to the application.
  void leave(RankId rank) { away_[rank] = true; }

  /// The rank polls, from now until it leaves.
  void poll(RankId rank) {
    if (away_[rank]) {
      drain(rank);
    }
  }

 private:
  struct Notice {
    Action handler;
    Notice* next = nullptr;
  };
  struct Step {
    CoreId core;
    Work work;
    Action done;
  };

  bool is_offloaded(const Message& message) const { return offload_ && !message.local; }
  void drain(RankId rank);
  void take(Step& step);

  Hardware& hardware_;
  Pool& pool_;
  bool offload_;
  std::vector<bool> away_;
  std::vector<Fifo<Notice>> inboxes_;
};

}  // namespace hopcast
