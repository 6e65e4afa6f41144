#include "protocols/transports/rdma.hpp"

namespace hopcast {

RdmaTransport::RdmaTransport(Services& services)
    : NicTransport(services), read_rendezvous_(services), write_rendezvous_(services) {
  if (services.settings.rendezvous == RendezvousKind::write) {
    rendezvous_ = &write_rendezvous_;
  } else if (services.settings.rendezvous == RendezvousKind::copy) {
    rendezvous_ = &copy_rendezvous();
  } else if (services.settings.speculates(services.hardware.machine)) {
    speculation_.emplace(services);
  }
}

void RdmaTransport::prepare(Message& message, const SendOptions& options) {
  message.protocol =
      options.direct ? Protocol::direct : protocol_for(message, eager_limit(message.source), options);
  services().striping.assign(message, options.rail);
}

void RdmaTransport::send(Message& message) {
  if (speculation_ && speculation_->sent(message)) [[unlikely]] {
    message.written = true;
    write_rendezvous_.push(message, arrival(message));
  } else if (message.protocol == Protocol::direct) [[unlikely]] {
    count_stripes(message);
    post(message, {direct_costs(message).send_overhead * message.stripes}, Time(),
         Action::of<&RdmaTransport::write_stripes>(this, message));
  } else {
    const bool pins = message.protocol == Protocol::rendezvous && rendezvous_ != &copy_rendezvous();
    send_envelope(message, pins ? services().registrations.pin(message.source, message.send->data) : Time());
  }
}

void RdmaTransport::write_stripes(Message& message) {
  Write& write = services().pool.make(Write{message.send, message.stripes});
  for (const Stripe& stripe : services().striping.split(message)) {
    services().hardware.rdma.write(
        {message.source, message.destination, stripe.size, stripe.rail, rendezvous_size(message)},
        Action::of<&RdmaTransport::stripe_arrived>(this, message),
        Action::of<&RdmaTransport::stripe_acknowledged>(this, write));
  }
}

void RdmaTransport::stripe_acknowledged(Write& write) {
  if (--write.stripes == 0) {
    Operation& send = *write.send;
    services().pool.recycle(write);
    complete(send, services().pool);
  }
}

void RdmaTransport::receive(Message& message) {
  if (message.protocol == Protocol::rendezvous) {
    message.written ? write_rendezvous_.receive(message) : rendezvous_->start(message);
  } else if (message.protocol == Protocol::direct) [[unlikely]] {
    deliver(message, {direct_costs(message).receive_overhead * message.stripes});
  } else {
    receive_eager(message);
  }
}

}  // namespace hopcast
