#pragma once

#include "protocols/rendezvous/copy.hpp"
#include "protocols/transports/eager_fragments.hpp"
#include "protocols/transports/transport.hpp"

namespace hopcast {

/// What the transports through NICs have in common: eager messages that go whole, in stripes or in fragments,
/// and the RTS that begins a rendezvous.
class NicTransport : public MessageTransport {
 public:
  explicit NicTransport(Services& services)
      : MessageTransport(services), fragments_(services), copy_rendezvous_(services) {}

  Bytes eager_limit(RankId source) const override { return services().limits_at(source).network; }

 protected:
  /// Sends an eager message or an RTS, for which the sender's core first spends `preparation`.
  void send_envelope(Message& message, Time preparation);
  void receive_eager(Message& message);
  /// Sets the number of stripes that travel with the envelope.
  void count_stripes(Message& message) const;
  void stripe_arrived(Message& message);
  CopyRendezvous& copy_rendezvous() { return copy_rendezvous_; }

 private:
  Action buffered(const Message& message, Action arrived) {
    return message.protocol == Protocol::eager ? services().send_buffers.take(message, arrived) : arrived;
  }
  void inject(Message& message);
  void prefetch_send(const Message& message) const { __builtin_prefetch(message.send); }
  void fragments_received(Message& message) { deliver(message, {}); }

  EagerFragments fragments_;
  CopyRendezvous copy_rendezvous_;
};

}  // namespace hopcast
