#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <thread>
#include <vector>

#include "protocols/runtime/operation.hpp"
#include "sim/kernel/intrusive_hash.hpp"

namespace hopcast {

/// MPI's rule that messages between two ranks do not overtake, on a network that lets them.
///
/// Each message is chained to the one before it while that is on its way. Unlike a counter for each pair of
/// ranks, this takes memory only for messages in flight.
///
/// A sender's chains are also changed by its receivers, which may be at another time within their window.
/// That cannot change a result: a message that is released in this window is released before any arrives that
/// is sent in it.
class Sequencer {
 public:
  /// `has_threads` says that senders and receivers may call at once.
  explicit Sequencer(int ranks, bool has_threads = false)
      : senders_(ranks), locks_(has_threads ? ranks : 0) {}

  void sent(Message& message) {
    Sender& sender = senders_[message.source];
    lock(message.source);
    if (sender.newest != nullptr || sender.others) {
      chain(sender, message);
    }
    sender.newest = &message;
    unlock(message.source);
  }

  /// Calls `release` on this message if its turn has come, and on those that were held behind it.
  void arrived(Message& message, const auto& release) {
    message.arrived = true;
    for (Message* turn = &message; turn != nullptr && turn->arrived && !turn->held;) {
      lock(turn->source);
      Message* successor = turn->successor;
      if (successor != nullptr) {
        successor->held = false;
      } else if (Sender& sender = senders_[turn->source]; sender.newest == turn) {
        sender.newest = nullptr;
      } else {
        take_other(sender, turn->destination);
      }
      unlock(turn->source);
      release(*turn);
      turn = successor;
    }
  }

  void prefetch(RankId sender) const { __builtin_prefetch(&senders_[sender]); }

 private:
  static std::uint64_t destination_of(const Message& message) { return message.destination; }

  struct Sender {
    Message* newest = nullptr;
    /// The last message in flight to each other rank; null if there is none.
    std::unique_ptr<IntrusiveHash<Message, destination_of>> others;
  };

  void lock(RankId sender) {
    while (!locks_.empty() && locks_[sender].test_and_set(std::memory_order_acquire)) {
      std::this_thread::yield();
    }
  }
  void unlock(RankId sender) {
    if (!locks_.empty()) {
      locks_[sender].clear(std::memory_order_release);
    }
  }
  static void chain(Sender& sender, Message& message);
  static Message* take_other(Sender& sender, RankId destination);

  std::vector<Sender> senders_;
  std::vector<std::atomic_flag> locks_;
};

}  // namespace hopcast
