#include "protocols/rendezvous/copy.hpp"

#include "protocols/runtime/limits.hpp"
#include "sim/kernel/random.hpp"

namespace hopcast {

/// Two ranks alone stay in step, and between sites the latency is far longer than any skew.
bool CopyRendezvous::takes_turns(const Message& message) const {
  const int timed = services_.tally.timed_ranks;
  const int ranks = message.source < timed ? timed : services_.hardware.machine.ranks() - timed;
  return services_.settings.exchanges == ExchangeOrder::in_turn && message.by_tcp && ranks > 2 &&
         !services_.hardware.machine.crosses_sites(message.source, message.destination);
}

void CopyRendezvous::announce(const Message& message) {
  if (takes_turns(message)) {
    ranks_.resize(services_.hardware.machine.ranks());
    ++ranks_[message.source].uncleared;
  }
}

void CopyRendezvous::start(Message& message) {
  const LogGP& control = services_.loggp(message.destination).control();
  services_.progress.perform(endpoint_of(message, *message.receive),
                             {control.receive_overhead + control.send_overhead},
                             Action::of<&CopyRendezvous::answer>(this, message));
}

bool CopyRendezvous::comes_late(const Message& message) {
  const auto lateness = [this](RankId rank) {
    return mix_bits(mix_bits(services_.hardware.machine.seed) + rank);
  };
  Exchanges& receiver = ranks_[message.destination];
  const bool is_new = std::exchange(receiver.last_source, message.source) != message.source;
  return (is_new || is_of_collective(message.envelope)) && receiver.uncleared > 0 &&
         lateness(message.source) > lateness(message.destination);
}

void CopyRendezvous::answer(Message& message) {
  if (!takes_turns(message) || !comes_late(message)) {
    send_cts(message);
    return;
  }
  // Just long enough for the receiver's own RTS to be answered: a round trip, and a margin of one way.
  const LogGP& control = services_.loggp(message.destination).control();
  services_.hardware.simulator.after(3 * (control.send_overhead + control.latency + control.receive_overhead),
                                     Action::of<&CopyRendezvous::answer_late>(this, message));
}

void CopyRendezvous::answer_late(Message& message) {
  services_.progress.run(endpoint_of(message, *message.receive), {},
                         Action::of<&CopyRendezvous::send_cts>(this, message));
}

void CopyRendezvous::send_cts(Message& message) {
  services_.signals.to_sender(message, Action::of<&CopyRendezvous::cts_handled>(this, message));
}

void CopyRendezvous::cts_handled(Message& message) {
  if (takes_turns(message)) {
    --ranks_[message.source].uncleared;
  }
  const Bytes window = services_.hardware.machine.window(message.source, message.destination);
  check_in_flight(std::min(message.size, window).in_whole(services_.settings.fragment));
  Copy& copy = services_.pool.make(Copy{&message, message.size, message.size});
  for (const Stripe& stripe : services_.striping.split(message)) {
    fill(services_.pool.make(Lane{&copy, stripe.rail, stripe.size}));
  }
}

void CopyRendezvous::fill(Lane& lane) {
  const Message& message = *lane.copy->message;
  const Bytes window = services_.hardware.machine.window(message.source, message.destination);
  const Bytes longest = services_.settings.fragment;
  // The checker sends even an empty message this way, as one empty fragment.
  for (bool is_empty = message.size == Bytes();
       is_empty || (lane.unposted > Bytes() && lane.outstanding + longest <= std::max(window, 2 * longest));
       is_empty = false) {
    const Bytes size = std::min(lane.unposted, longest);
    lane.unposted -= size;
    lane.outstanding += size;
    services_.progress.run(
        endpoint_of(message, *message.send),
        {services_.loggp(message.source).at(size, message.size).send_cost(size), size},
        Action::of<&CopyRendezvous::sent>(this, services_.pool.make(Fragment{&lane, size})));
  }
}

void CopyRendezvous::sent(Fragment& fragment) {
  Copy& copy = *fragment.lane->copy;
  const Message& message = *copy.message;
  services_.hardware.network.send(
      {message.source, message.destination, fragment.size, fragment.lane->rail, message.size},
      Action::of<&CopyRendezvous::arrived>(this, fragment));
  copy.unsent -= fragment.size;
  if (copy.unsent == Bytes()) {
    complete(*message.send, services_.pool);
  }
}

void CopyRendezvous::arrived(Fragment& fragment) {
  const Message& message = *fragment.lane->copy->message;
  services_.progress.react(
      endpoint_of(message, *message.receive),
      {services_.loggp(message.destination).at(fragment.size, message.size).receive_cost(fragment.size),
       fragment.size},
      Action::of<&CopyRendezvous::received>(this, fragment));
}

void CopyRendezvous::received(Fragment& fragment) {
  Lane& lane = *fragment.lane;
  Copy& copy = *lane.copy;
  lane.outstanding -= fragment.size;
  copy.unreceived -= fragment.size;
  services_.pool.recycle(fragment);
  if (lane.unposted > Bytes()) {
    services_.progress.notify(endpoint_of(*copy.message, *copy.message->send),
                              Action::of<&CopyRendezvous::fill>(this, lane));
  } else if (lane.outstanding == Bytes()) {
    services_.pool.recycle(lane);
  }
  if (copy.unreceived == Bytes()) {
    Operation& receive = *copy.message->receive;
    services_.pool.recycle(*copy.message);
    services_.pool.recycle(copy);
    complete(receive, services_.pool);
  }
}

}  // namespace hopcast
