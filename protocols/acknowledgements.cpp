#include "protocols/acknowledgements.hpp"

namespace hopcast {

void Acknowledgements::finish(Message& message) {
  hardware_.network.send({message.destination, message.source, Bytes(), message.rail},
                         Action::of<&Acknowledgements::arrived>(this, message));
  complete(*message.receive, hardware_.simulator.pool());
}

void Acknowledgements::arrived(Message& message) {
  progress_.notify(message.source, Action::of<&Acknowledgements::noticed>(this, message));
}

void Acknowledgements::noticed(Message& message) {
  hardware_.cores.run(message.send->core_id(),
                      hardware_.loggp(message.destination, message.source).control().receive_overhead,
                      Action::of<&Acknowledgements::handled>(this, message));
}

void Acknowledgements::handled(Message& message) {
  Operation& send = *message.send;
  hardware_.simulator.pool().recycle(message);
  complete(send, hardware_.simulator.pool());
}

}  // namespace hopcast
