#pragma once

#include "protocols/rendezvous/read.hpp"
#include "protocols/rendezvous/speculation.hpp"
#include "protocols/rendezvous/write.hpp"
#include "protocols/transports/nic.hpp"

namespace hopcast {

/// Between nodes whose NICs have RDMA. It adds the read, write and speculative rendezvous, and direct writes.
class RdmaTransport final : public NicTransport {
 public:
  explicit RdmaTransport(Services& services);

  void prepare(Message& message, const SendOptions& options) override;
  void send(Message& message) override;
  void receive(Message& message) override;
  /// Null unless the rendezvous is speculative. It must hear of every receive and envelope, on any transport.
  Speculation* speculation() { return speculation_ ? &*speculation_ : nullptr; }

 private:
  /// A direct write, until each of its stripes is acknowledged.
  struct Write {
    Operation* send;
    std::size_t stripes;
  };

  /// The size that selects the LogGP range of a direct write; see LogGPTable::at.
  Bytes rendezvous_size(const Message& message) const {
    return message.size > eager_limit(message.source) ? message.size : Bytes();
  }
  const LogGP& direct_costs(const Message& message) const {
    return services().loggp(message.source).at(message.size, rendezvous_size(message));
  }
  void write_stripes(Message& message);
  void stripe_acknowledged(Write& write);

  ReadRendezvous read_rendezvous_;
  WriteRendezvous write_rendezvous_;
  /// The one that `mpi.rendezvous` chooses.
  Rendezvous* rendezvous_ = &read_rendezvous_;
  std::optional<Speculation> speculation_;
};

}  // namespace hopcast
