#include "protocols/transports/eager_fragments.hpp"

namespace hopcast {
namespace {

/// The most fragments of one message. More would hide hardly any more of the copies.
constexpr std::int64_t most_fragments = 32;

}  // namespace

EagerFragments::EagerFragments(Services& services)
    : services_(services),
      is_used_(services.settings.eager_fragment ||
               std::ranges::any_of(services.settings.site_limits,
                                   [](const EagerLimits& limits) { return limits.fragment.has_value(); })),
      unmatched_(services.hardware.simulator.partitions()) {}

void EagerFragments::send(Message& message, Time tail, Action envelope_arrived) {
  const Bytes length = std::max(*longest(message), message.size.part(0, most_fragments));
  const LogGP& costs = services_.loggp(message.source).at(message.size);
  Train& train = services_.pool.make(Train{&message, length, envelope_arrived});
  for (Bytes offset; offset < message.size; offset += length) {
    const Bytes size = std::min(length, message.size - offset);
    const Time copy = costs.overhead_per_byte.time_for(size);
    services_.progress.run(
        endpoint_of(message, *message.send),
        {copy + (offset == Bytes() ? costs.send_overhead - tail : Time()), copy > Time() ? size : Bytes()},
        Action::of<&EagerFragments::inject>(this, services_.pool.make(Fragment{&train, size})));
  }
}

void EagerFragments::inject(Fragment& fragment) {
  Train& train = *fragment.train;
  Message& message = *train.message;
  Transfer transfer = message.transfer(fragment.size, Phase::eager);
  transfer.eager = message.size;
  const bool is_first = train.sent == Bytes();
  train.sent += fragment.size;
  if (is_first) {
    services_.hardware.network.send(transfer, Action::of<&EagerFragments::first_arrived>(this, train));
    services_.pool.recycle(fragment);
    return;
  }
  services_.hardware.network.send(transfer, Action::of<&EagerFragments::arrived>(this, fragment));
  if (train.sent == message.size && message.protocol == Protocol::eager && message.send != nullptr) {
    services_.send_buffers.complete(*std::exchange(message.send, nullptr));
  }
}

void EagerFragments::first_arrived(Train& train) {
  unmatched_.local().add(train);
  train.envelope_arrived();
}

void EagerFragments::arrived(Fragment& fragment) {
  if (Train& train = *fragment.train; train.message->receive == nullptr) {
    train.waiting += fragment.size;
    services_.pool.recycle(fragment);
  } else {
    copy_out(fragment, Time());
  }
}

void EagerFragments::receive(Message& message, Action received) {
  Train& train = *unmatched_.local().take(message_of({&message}),
                                          [&message](const Train& each) { return each.message == &message; });
  train.received = received;
  copy_out(services_.pool.make(Fragment{&train, train.fragment + train.waiting}),
           services_.loggp(message.destination).at(message.size).receive_overhead);
}

void EagerFragments::copy_out(Fragment& fragment, Time overhead) {
  const Message& message = *fragment.train->message;
  const Time copy =
      services_.loggp(message.destination).at(message.size).overhead_per_byte.time_for(fragment.size);
  services_.progress.react(endpoint_of(message, *message.receive),
                           {overhead + copy, copy > Time() ? fragment.size : Bytes()},
                           Action::of<&EagerFragments::copied>(this, fragment));
}

void EagerFragments::copied(Fragment& fragment) {
  Train& train = *fragment.train;
  train.copied += fragment.size;
  services_.pool.recycle(fragment);
  if (train.copied == train.message->size) {
    const Action received = train.received;
    services_.pool.recycle(train);
    received();
  }
}

}  // namespace hopcast
