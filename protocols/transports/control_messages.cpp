#include "protocols/transports/control_messages.hpp"

namespace hopcast {

void ControlMessages::to_sender(Message& message, Action handled, Phase phase) {
  tally_.count_control(message.destination);
  hardware_.send(message.transfer(Bytes()).answer().as(phase),
                 Action::of<&ControlMessages::arrived>(
                     this, hardware_.simulator.pool().make(Signal{&message, handled})));
}

void ControlMessages::arrived(Signal& signal) {
  const Message& message = *signal.message;
  progress_.react(endpoint_of(message, *message.send),
                  {hardware_.loggp(message.source, message.destination).control().receive_overhead},
                  signal.handled);
  hardware_.simulator.pool().recycle(signal);
}

void ControlMessages::finish(Message& message) {
  to_sender(message, Action::of<&ControlMessages::finished>(this, message),
            message.protocol == Protocol::rendezvous ? Phase::fin : Phase::acknowledgement);
  complete(*message.receive, hardware_.simulator.pool());
}

void ControlMessages::finished(Message& message) {
  Operation& send = *message.send;
  hardware_.simulator.pool().recycle(message);
  complete(send, hardware_.simulator.pool());
}

}  // namespace hopcast
