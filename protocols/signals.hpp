#pragma once

#include "protocols/progress.hpp"
#include "protocols/tally.hpp"

namespace hopcast {

/// Control messages from a message's receiver to its sender. The receiver has paid its overhead already.
class Signals {
 public:
  Signals(Hardware& hardware, Progress& progress, Tally& tally)
      : hardware_(hardware), progress_(progress), tally_(tally) {}

  /// `handled` runs when the sender has paid its own overhead.
  void to_sender(Message& message, Action handled, Phase phase = Phase::cts);

  /// Ends a rendezvous (FIN) or a synchronous send: the receive now, and the send when word reaches it.
  void finish(Message& message);

 private:
  struct Signal {
    Message* message;
    Action handled;
  };

  void arrived(Signal& signal);
  void finished(Message& message);

  Hardware& hardware_;
  Progress& progress_;
  Tally& tally_;
};

}  // namespace hopcast
