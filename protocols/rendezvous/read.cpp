#include "protocols/rendezvous/read.hpp"

namespace hopcast {

void ReadRendezvous::start(Message& message) {
  const std::span<const Stripe> stripes = services_.striping.first_stripes(message);
  Pull& pull = services_.pool.make(Pull{&message, message.size, stripes.size()});
  Time before = services_.loggp(message.source).control().receive_overhead +
                services_.registrations.pin(message.destination, message.receive->data);
  for (const Stripe& stripe : stripes) {
    pull.unposted -= stripe.size;
    services_.progress.perform(
        endpoint_of(message, *message.receive), {std::exchange(before, {}) + costs(message).send_overhead},
        Action::of<&ReadRendezvous::post>(this, services_.pool.make(Lane{&pull, stripe})));
  }
}

void ReadRendezvous::post(Lane& lane) {
  const Message& message = *lane.pull->message;
  services_.hardware.rdma.read(
      {message.source, message.destination, lane.stripe.size, lane.stripe.rail, message.size},
      Action::of<&ReadRendezvous::arrived>(this, lane));
}

void ReadRendezvous::arrived(Lane& lane) {
  Pull& pull = *lane.pull;
  const Message& message = *pull.message;
  lane.stripe.size = std::min(lane.stripe.size, pull.unposted);
  pull.unposted -= lane.stripe.size;
  const bool goes_on = lane.stripe.size > Bytes();
  services_.progress.react(
      endpoint_of(message, *message.receive),
      {costs(message).receive_overhead + (goes_on ? costs(message).send_overhead : Time())},
      goes_on ? Action::of<&ReadRendezvous::post>(this, lane)
              : Action::of<&ReadRendezvous::close>(this, lane));
}

void ReadRendezvous::close(Lane& lane) {
  Pull& pull = *lane.pull;
  services_.pool.recycle(lane);
  if (--pull.lanes == 0) {
    Message& message = *pull.message;
    services_.pool.recycle(pull);
    services_.signals.finish(message);
  }
}

}  // namespace hopcast
