#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "protocols/runtime/operation.hpp"

namespace hopcast {

/// MPI's rule that messages between two ranks do not overtake, on a network that lets them.
///
/// Each message is chained to the one before it while that is on its way. Unlike a counter for each pair of
/// ranks, this takes memory only for messages in flight.
class Sequencer {
 public:
  explicit Sequencer(int ranks) : senders_(ranks) {}

  void sent(Message& message) {
    Sender& sender = senders_[message.source];
    if (sender.newest != nullptr || sender.others > 0) {
      chain(sender, message);
    }
    sender.newest = &message;
  }

  /// Calls `release` on this message if its turn has come, and on those that were held behind it.
  void arrived(Message& message, const auto& release) {
    message.arrived = true;
    for (Message* turn = &message; turn != nullptr && turn->arrived && !turn->held;) {
      Message* successor = turn->successor;
      if (successor != nullptr) {
        successor->held = false;
      } else if (Sender& sender = senders_[turn->source]; sender.newest == turn) {
        sender.newest = nullptr;
      } else {
        forget_other(sender, *turn);
      }
      release(*turn);
      turn = successor;
    }
  }

 private:
  struct Sender {
    Message* newest = nullptr;
    std::size_t others = 0;  // its entries in `others_`
  };

  void chain(Sender& sender, Message& message);
  void forget_other(Sender& sender, const Message& message);

  std::vector<Sender> senders_;
  /// The last message in flight for each pair of ranks, unless it is its sender's newest.
  std::unordered_map<std::uint64_t, Message*> others_;
};

}  // namespace hopcast
