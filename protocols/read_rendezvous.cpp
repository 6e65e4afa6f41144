#include "protocols/read_rendezvous.hpp"

namespace hopcast {

const LogGP& ReadRendezvous::costs(const Message& message) const {
  return hardware_.loggp(message.source, message.destination).at(message.size);
}

void ReadRendezvous::start(Message& message) {
  hardware_.cores.run(message.receive->core_id(), costs(message).send_overhead,
                      Action::of<&ReadRendezvous::read_posted>(this, message));
}

void ReadRendezvous::read_posted(Message& message) {
  hardware_.network.send({message.destination, message.source, Bytes(), message.rail},
                         Action::of<&ReadRendezvous::read_requested>(this, message));
}

void ReadRendezvous::read_requested(Message& message) {
  hardware_.network.send({message.source, message.destination, message.size, message.rail},
                         Action::of<&ReadRendezvous::data_arrived>(this, message));
}

void ReadRendezvous::data_arrived(Message& message) {
  progress_.notify(message.destination, Action::of<&ReadRendezvous::data_noticed>(this, message));
}

void ReadRendezvous::data_noticed(Message& message) {
  hardware_.cores.run(message.receive->core_id(), costs(message).receive_overhead,
                      Action::of<&Acknowledgements::finish>(&acknowledgements_, message));
}

}  // namespace hopcast
