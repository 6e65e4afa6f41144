#include "protocols/transports/shared_memory.hpp"

namespace hopcast {

Bytes SharedMemoryTransport::eager_limit(RankId source) const {
  const EagerLimits limits = services().limits_at(source);
  return limits.shared_memory.value_or(limits.network);
}

void SharedMemoryTransport::prepare(Message& message, const SendOptions& options) {
  message.local = true;
  message.protocol = protocol_for(message, eager_limit(message.source), options);
}

void SharedMemoryTransport::send(Message& message) {
  const Bytes size = payload(message);
  const LogGP& costs = services().hardware.loggp(message.source, message.destination).at(size);
  post(message, envelope_work(message.source, costs.send_cost(size), size), tail_of(costs),
       Action::of<&SharedMemoryTransport::inject>(this, message));
}

void SharedMemoryTransport::inject(Message& message) {
  services().hardware.send(envelope_transfer(message), arrival(message));
  injected(message);
}

void SharedMemoryTransport::receive(Message& message) {
  const Hardware& hardware = services().hardware;
  const LogGPTable& table = hardware.loggp(message.source, message.destination);
  const Bytes size = payload(message);
  Work work = envelope_work(message.destination, table.at(size).receive_cost(size), size);

  const bool pulls = message.protocol == Protocol::rendezvous;
  const int quarter_copies = message.receive->quarter_copies;
  const LogGP& costs = table.at(message.size, pulls ? message.size : Bytes());
  const Time one_copy = time_for(hardware.machine.cluster_of(message.destination).node.copy, message.size);
  work.duration += costs.streaming_time(message.size) + (pulls ? costs.receive_overhead : Time()) +
                   one_copy * quarter_copies / 4;
  work.touched = message.size * (pulls ? 2 : 1);
  // Extra copies are to or from a shared buffer. What is not the sender's input, its core has just written.
  if (quarter_copies > 0 || (pulls && message.send->data.buffer != Buffer::input)) {
    work.passing = hardware.memory.passing(message.destination,
                                           work.touched + message.size * quarter_copies / 2, work.duration);
    work.touched = Bytes();
  }
  deliver(message, work);
}

}  // namespace hopcast
