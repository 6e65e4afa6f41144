#include "protocols/rendezvous/write.hpp"

#include <atomic>

namespace hopcast {

void WriteRendezvous::start(Message& message) {
  services_.progress.perform(
      endpoint_of(message, *message.receive),
      {control(message.destination).receive_overhead + control(message.destination).send_overhead +
       services_.registrations.pin(message.destination, message.receive->data)},
      Action::of<&WriteRendezvous::send_cts>(this, message));
}

void WriteRendezvous::send_cts(Message& message) {
  services_.signals.to_sender(message, Action::of<&WriteRendezvous::cts_handled>(this, message));
}

void WriteRendezvous::cts_handled(Message& message) {
  push(message, Action::of<&WriteRendezvous::receive>(this, message));
}

void WriteRendezvous::push(Message& message, Action placed) {
  const std::span<const Stripe> stripes = services_.striping.split(message);
  message.stripes = static_cast<std::uint8_t>(stripes.size());
  Push& push = services_.pool.make(Push{&message, message.send, endpoint_of(message, *message.send), placed,
                                        2 * stripes.size(), stripes.size()});
  Time before = message.written ? services_.registrations.pin(message.source, message.send->data) : Time();
  for (const bool is_fin : {false, true}) {
    for (const Stripe& stripe : stripes) {
      const Work work{std::exchange(before, {}) +
                      (is_fin ? control(message.source) : costs(message)).send_overhead};
      const Action posted =
          Action::of<&WriteRendezvous::post>(this, services_.pool.make(Post{&push, stripe, is_fin}));
      // After an RTR this is the work of the call itself.
      message.written ? services_.progress.run(push.sender, work, posted)
                      : services_.progress.perform(push.sender, work, posted);
    }
  }
}

void WriteRendezvous::post(Post& post) {
  Push& push = *post.push;
  const Message& message = *push.message;
  const Action arrival = Action::of<&WriteRendezvous::arrived>(this, push);
  if (post.is_fin) {
    services_.tally.count_control(message.source);
    services_.hardware.network.send({.source = message.source,
                                     .destination = message.destination,
                                     .rail = post.stripe.rail,
                                     .phase = Phase::fin,
                                     .is_fenced = true},
                                    arrival);
  } else {
    services_.hardware.rdma.write(
        {message.source, message.destination, post.stripe.size, post.stripe.rail, message.size}, arrival,
        Action::of<&WriteRendezvous::acknowledged>(this, push));
  }
  services_.pool.recycle(post);
}

void WriteRendezvous::arrived(Push& push) {
  if (--push.unplaced == 0) {
    const Action placed = push.placed;
    leave(push);
    placed();
  }
}

void WriteRendezvous::acknowledged(Push& push) {
  services_.progress.react(push.sender, {control(push.sender.core.rank).receive_overhead},
                           Action::of<&WriteRendezvous::reaped>(this, push));
}

void WriteRendezvous::reaped(Push& push) {
  if (--push.unreaped == 0) {
    Operation& send = *push.send;
    leave(push);
    complete(send, services_.pool);
  }
}

void WriteRendezvous::leave(Push& push) {
  if (--std::atomic_ref(push.users) == 0) {
    services_.pool.recycle(push);
  }
}

void WriteRendezvous::receive(Message& message) {
  services_.progress.react(endpoint_of(message, *message.receive),
                           {costs(message).receive_overhead * message.stripes},
                           Action::of<&WriteRendezvous::received>(this, message));
}

void WriteRendezvous::received(Message& message) {
  Operation& receive = *message.receive;
  services_.pool.recycle(message);
  complete(receive, services_.pool);
}

}  // namespace hopcast
