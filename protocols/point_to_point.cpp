#include "protocols/point_to_point.hpp"

#include <fmt/format.h>

#include "protocols/read_rendezvous.hpp"
#include "sim/error.hpp"

namespace hopcast {
namespace {

/// What travels with the envelope: all the data, or none behind an RTS.
Bytes carried(const Message& message) {
  return message.protocol == Protocol::rendezvous ? Bytes() : message.size;
}

[[noreturn]] void refuse_truncation(const Message& message, const Operation& receive) {
  throw InputError(fmt::format(
      "rank {} receives at most {} B, but the message from rank {} with tag {} has {} B", message.destination,
      receive.data.size.count(), message.source, message.envelope.tag, message.size.count()));
}

}  // namespace

PointToPoint::PointToPoint(Hardware& hardware, Progress& progress, const MpiSettings& settings)
    : hardware_(hardware),
      pool_(hardware.simulator.pool()),
      progress_(progress),
      eager_limit_(settings.eager_limit),
      sequencer_(hardware.machine.ranks()),
      mailboxes_(hardware.machine.ranks()),
      acknowledgements_(hardware, progress),
      rendezvous_(std::make_unique<ReadRendezvous>(hardware, progress, acknowledgements_)) {}

void PointToPoint::start_send(Operation& send, bool synchronous, int rail) {
  const Protocol when_short = synchronous ? Protocol::acknowledged : Protocol::eager;
  Message& message =
      pool_.make(Message{.envelope = send.envelope,
                         .source = send.owner,
                         .destination = send.peer,
                         .protocol = send.data.size > eager_limit_ ? Protocol::rendezvous : when_short,
                         .rail = static_cast<std::uint8_t>(rail),
                         .size = send.data.size,
                         .send = &send});
  sequencer_.sent(message);
  const Bytes size = carried(message);
  hardware_.cores.run(send.core_id(), hardware_.loggp(send.owner, send.peer).at(size).send_cost(size),
                      Action::of<&PointToPoint::inject>(this, message));
}

void PointToPoint::inject(Message& message) {
  hardware_.network.send({message.source, message.destination, carried(message), message.rail},
                         Action::of<&PointToPoint::arrived>(this, message));
  if (message.protocol == Protocol::eager) {
    complete(*std::exchange(message.send, nullptr), pool_);
  }
}

void PointToPoint::arrived(Message& message) {
  sequencer_.arrived(message, [this](Message& in_turn) {
    progress_.notify(in_turn.destination, Action::of<&PointToPoint::noticed>(this, in_turn));
  });
}

void PointToPoint::noticed(Message& message) {
  Mailbox& mailbox = mailboxes_[message.destination];
  if (Operation* receive = mailbox.posted.take(message.envelope)) {
    matched(message, *receive);
  } else {
    mailbox.unexpected.add(message);
  }
}

void PointToPoint::start_receive(Operation& receive) {
  Mailbox& mailbox = mailboxes_[receive.owner];
  if (Message* message = mailbox.unexpected.take(receive.envelope)) {
    matched(*message, receive);
  } else {
    mailbox.posted.add(receive);
  }
}

void PointToPoint::matched(Message& message, Operation& receive) {
  if (message.size > receive.data.size) {
    refuse_truncation(message, receive);
  }
  receive.envelope = message.envelope;
  receive.data.size = message.size;
  message.receive = &receive;

  const LogGPTable& loggp = hardware_.loggp(message.source, message.destination);
  const Time cost = loggp.at(carried(message)).receive_cost(carried(message));
  switch (message.protocol) {
    case Protocol::eager:
      pool_.recycle(message);
      hardware_.cores.run(receive.core_id(), cost, Action::of<&PointToPoint::received>(this, receive));
      break;
    case Protocol::acknowledged:
      hardware_.cores.run(receive.core_id(), cost + loggp.control().send_overhead,
                          Action::of<&Acknowledgements::finish>(&acknowledgements_, message));
      break;
    case Protocol::rendezvous:
      hardware_.cores.run(receive.core_id(), cost,
                          Action::of<&Rendezvous::start>(rendezvous_.get(), message));
      break;
  }
}

void PointToPoint::received(Operation& receive) { complete(receive, pool_); }

}  // namespace hopcast
