#pragma once

#include "protocols/transports/nic.hpp"

namespace hopcast {

/// Between nodes whose NICs have no RDMA. The cores copy every byte, so a long message takes a copy
/// rendezvous.
class TcpTransport : public NicTransport {
 public:
  using NicTransport::NicTransport;

  void prepare(Message& message, const SendOptions& options) override {
    message.by_tcp = true;
    message.protocol = protocol_for(message, eager_limit(message.source), options);
    services().striping.assign(message, options.rail);
  }
  void send(Message& message) override {
    if (message.protocol == Protocol::rendezvous) {
      copy_rendezvous().announce(message);
    }
    send_envelope(message, Time());
  }
  void receive(Message& message) override {
    message.protocol == Protocol::rendezvous ? copy_rendezvous().start(message) : receive_eager(message);
  }
};

/// TCP between sites. A handshake would cost a wide-area round trip, so by default every message is eager.
class WideAreaTransport final : public TcpTransport {
 public:
  using TcpTransport::TcpTransport;

  Bytes eager_limit(RankId /*source*/) const override {
    return services().settings.wan_eager_limit.value_or(Bytes::max());
  }
};

}  // namespace hopcast
