#include "protocols/transports/transport.hpp"

#include "protocols/runtime/point_to_point.hpp"

namespace hopcast {

Action MessageTransport::arrival(Message& message) const {
  return Action::with_prefetch<&PointToPoint::arrived, &PointToPoint::prefetch_for_arrival>(
      services_.point_to_point, message);
}

void MessageTransport::post(Message& message, Work work, Time tail, Action inject) {
  if (message.protocol == Protocol::rendezvous) {
    services_.tally.count_control(message.source);
  }
  work.duration -= tail;
  services_.progress.run(endpoint_of(message, *message.send), work, inject);
  run_tail(message, tail);
}

// An eager send ends with its tail, and not when it leaves.
void MessageTransport::run_tail(Message& message, Time tail) {
  if (tail > Time()) [[unlikely]] {
    const Endpoint sender = endpoint_of(message, *message.send);
    services_.progress.run(sender, {tail},
                           message.protocol == Protocol::eager ? completion(message) : Action::nothing());
  }
}

Action MessageTransport::completion(Message& message) {
  Operation& send = *std::exchange(message.send, nullptr);
  return message.local ? Action::of<&MessageTransport::finish>(this, send)
                       : Action::of<&SendBuffers::complete>(&services_.send_buffers, send);
}

void MessageTransport::injected(Message& message) {
  if (message.protocol == Protocol::eager && message.send != nullptr) {
    Operation& send = *std::exchange(message.send, nullptr);
    message.local ? finish(send) : services_.send_buffers.complete(send);
  }
}

void MessageTransport::deliver(Message& message, const Work& work) {
  Operation& receive = *message.receive;
  const Endpoint receiver = endpoint_of(message, receive);
  if (message.protocol == Protocol::eager || message.protocol == Protocol::direct) {
    services_.pool.recycle(message);
    services_.progress.run(
        receiver, work,
        Action::with_prefetch<&MessageTransport::finish, &MessageTransport::prefetch_waiter>(this, receive));
    return;
  }
  Work with_answer = work;
  if (message.protocol == Protocol::acknowledged) {
    with_answer.duration +=
        services_.hardware.loggp(message.destination, message.source).control().send_overhead;
  }
  services_.progress.run(receiver, with_answer,
                         Action::of<&ControlMessages::finish>(&services_.signals, message));
}

}  // namespace hopcast
