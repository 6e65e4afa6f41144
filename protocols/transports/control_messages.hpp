#pragma once

#include "protocols/runtime/counters.hpp"
#include "protocols/runtime/progress.hpp"

namespace hopcast {

/// Control messages from a message's receiver to its sender. The receiver has paid its overhead already.
class ControlMessages {
 public:
  ControlMessages(Hardware& hardware, Progress& progress, ProtocolCounters& tally)
      : hardware_(hardware), progress_(progress), tally_(tally) {}

  /// Sends a control message. `handled` runs when the message's sender has paid its own overhead.
  void to_sender(Message& message, Action handled, Phase phase = Phase::cts);

  /// Ends a rendezvous (FIN) or a synchronous send: the receive now, and the send when the signal arrives.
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
  ProtocolCounters& tally_;
};

}  // namespace hopcast
