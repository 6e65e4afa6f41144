#include "protocols/transports/nic.hpp"

namespace hopcast {
namespace {

/// One side's overhead for each stripe, and its copy of the payload if the costs have an O.
Work overhead_and_copy(Time overhead, const LogGP& costs, Bytes payload) {
  return costs.overhead_per_byte.unlimited()
             ? Work{overhead}
             : Work{overhead + costs.overhead_per_byte.time_for(payload), payload};
}

}  // namespace

void NicTransport::count_stripes(Message& message) const {
  if (message.striped && message.protocol != Protocol::rendezvous) [[unlikely]] {
    message.stripes = static_cast<std::uint8_t>(services().striping.split(message).size());
  }
}

void NicTransport::send_envelope(Message& message, Time preparation) {
  count_stripes(message);
  const LogGP& costs = services().loggp(message.source).at(payload(message));
  if (fragments_.applies_to(message)) [[unlikely]] {
    fragments_.send(message, tail_of(costs), buffered(message, arrival(message)));
    run_tail(message, tail_of(costs));
    return;
  }
  post(message,
       overhead_and_copy(preparation + costs.send_overhead * message.stripes, costs, payload(message)),
       tail_of(costs),
       Action::with_prefetch<&NicTransport::inject, &NicTransport::prefetch_send>(this, message));
}

[[gnu::flatten]] void NicTransport::inject(Message& message) {
  __builtin_prefetch(message.send);
  Network& network = services().hardware.network;
  if (message.stripes == 1) [[likely]] {
    network.send(envelope_transfer(message), buffered(message, arrival(message)));
  } else {
    const Action arrived = Action::of<&NicTransport::stripe_arrived>(this, message);
    for (Action next = buffered(message, arrived);
         const Stripe& stripe : services().striping.split(message)) {
      network.send(Transfer{message.source, message.destination, stripe.size, stripe.rail}.as(Phase::eager),
                   std::exchange(next, arrived));
    }
  }
  injected(message);
}

void NicTransport::stripe_arrived(Message& message) {
  if (message.stripes_arrived + 1 == message.stripes) {
    arrival(message)();
  } else {
    ++message.stripes_arrived;
  }
}

void NicTransport::receive_eager(Message& message) {
  if (fragments_.applies_to(message)) [[unlikely]] {
    fragments_.receive(message, Action::of<&NicTransport::fragments_received>(this, message));
    return;
  }
  const LogGP& costs = services().loggp(message.destination).at(message.size);
  deliver(message, overhead_and_copy(costs.receive_overhead * message.stripes, costs, message.size));
}

}  // namespace hopcast
