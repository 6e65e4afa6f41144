#include "protocols/transports/control_messages.hpp"

namespace hopcast {

void ControlMessages::to_sender(Message& message, Action handled, Phase phase) {
  counters_.count_control(message.destination);
  hardware_.send(message.transfer(Bytes()).answer().as(phase),
                 Action::of<&ControlMessages::arrived>(
                     this, hardware_.simulator.pool().make(InFlight{&message, handled})));
}

void ControlMessages::arrived(InFlight& control) {
  const Message& message = *control.message;
  progress_.react(endpoint_of(message, *message.send),
                  {hardware_.loggp(message.source, message.destination).control().receive_overhead},
                  control.handled);
  hardware_.simulator.pool().recycle(control);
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
