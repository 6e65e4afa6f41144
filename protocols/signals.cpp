#include "protocols/signals.hpp"

namespace hopcast {

void Signals::to_sender(Message& message, Action handled, Phase phase) {
  tally_.count_control(message.destination);
  hardware_.send(
      message.transfer(Bytes()).answer().as(phase),
      Action::of<&Signals::arrived>(this, hardware_.simulator.pool().make(Signal{&message, handled})));
}

void Signals::arrived(Signal& signal) {
  const Message& message = *signal.message;
  progress_.react(station_of(message, *message.send),
                  {hardware_.loggp(message.source, message.destination).control().receive_overhead},
                  signal.handled);
  hardware_.simulator.pool().recycle(signal);
}

void Signals::finish(Message& message) {
  to_sender(message, Action::of<&Signals::finished>(this, message),
            message.protocol == Protocol::rendezvous ? Phase::fin : Phase::acknowledgement);
  complete(*message.receive, hardware_.simulator.pool());
}

void Signals::finished(Message& message) {
  Operation& send = *message.send;
  hardware_.simulator.pool().recycle(message);
  complete(send, hardware_.simulator.pool());
}

}  // namespace hopcast
