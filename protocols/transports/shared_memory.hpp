#pragma once

#include "protocols/transports/transport.hpp"

namespace hopcast {

/// Between two ranks of a node. The sender copies an eager message into a small shared buffer, and the
/// receiver copies it out. In a rendezvous the receiver copies straight from the sender's memory, as with CMA
/// or XPMEM.
class SharedMemoryTransport final : public MessageTransport {
 public:
  using MessageTransport::MessageTransport;

  Bytes eager_limit(RankId source) const override;
  void prepare(Message& message, const SendOptions& options) override;
  void send(Message& message) override;
  void receive(Message& message) override;

 private:
  /// The work of `rank`, at either end, for the envelope and its payload.
  Work envelope_work(RankId rank, Time duration, Bytes size) const {
    return {duration, size, services().hardware.memory.passing(rank, size, duration)};
  }
  void inject(Message& message);
};

}  // namespace hopcast
