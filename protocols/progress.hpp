#pragma once

#include <vector>

#include "models/machine.hpp"
#include "sim/action.hpp"
#include "sim/fifo.hpp"
#include "sim/pool.hpp"

namespace hopcast {

/// Progress by polling: a rank sees what has arrived only inside a wait or a test.
class Progress {
 public:
  Progress(Pool& pool, int ranks) : pool_(pool), away_(ranks), inboxes_(ranks) {}

  /// Runs `handler` as soon as the rank polls.
  void notify(RankId rank, Action handler) {
    if (away_[rank]) {
      inboxes_[rank].push(pool_.make(Notice{handler}));
    } else {
      handler();
    }
  }

  /// The rank goes back to the application.
  void leave(RankId rank) { away_[rank] = true; }

  /// The rank polls, from now until it leaves.
  void poll(RankId rank) {
    if (away_[rank]) {
      away_[rank] = false;
      while (!inboxes_[rank].empty()) {
        Notice& notice = inboxes_[rank].pop();
        notice.handler();
        pool_.recycle(notice);
      }
    }
  }

 private:
  struct Notice {
    Action handler;
    Notice* next = nullptr;
  };

  Pool& pool_;
  std::vector<bool> away_;
  std::vector<Fifo<Notice>> inboxes_;
};

}  // namespace hopcast
