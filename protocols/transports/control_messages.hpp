#pragma once

#include "protocols/runtime/counters.hpp"
#include "protocols/runtime/progress.hpp"

namespace hopcast {

/// Control messages from a message's receiver to its sender. The receiver has paid its overhead already.
class ControlMessages {
 public:
  ControlMessages(Hardware& hardware, Progress& progress, ProtocolCounters& counters)
      : hardware_(hardware), progress_(progress), counters_(counters) {}

  /// Sends a control message. `handled` runs when the message's sender has paid its own overhead.
  void to_sender(Message& message, Action handled, Phase phase = Phase::cts);

  /// Ends a rendezvous (FIN) or a synchronous send: the receive now, and the send when the signal arrives.
  void finish(Message& message);

 private:
  struct InFlight {
    Message* message;
    Action handled;
  };

  void arrived(InFlight& control);
  void finished(Message& message);

  Hardware& hardware_;
  Progress& progress_;
  ProtocolCounters& counters_;
};

}  // namespace hopcast
