#pragma once

#include "protocols/rendezvous/rendezvous.hpp"

namespace hopcast {

/// The receiver pulls the data with RDMA reads, and answers with a FIN.
///
/// For each stripe it pays one overhead to post the read, and one to reap it; the last of those sends the
/// FIN. The sender's NIC serves the reads alone. No core touches the bytes, so O does not apply.
class ReadRendezvous final : public Rendezvous {
 public:
  explicit ReadRendezvous(Services& services) : services_(services) {}

  void start(Message& message) override;

 private:
  struct Pull {
    Message* message;
    Bytes unposted;
    std::size_t lanes;
  };
  /// Reads on one rail, one after another.
  struct Lane {
    Pull* pull;
    Stripe stripe;
  };

  const LogGP& costs(const Message& message) const {
    return services_.loggp(message.source).at(message.size, message.size);
  }
  void post(Lane& lane);
  void arrived(Lane& lane);
  void close(Lane& lane);

  Services& services_;
};

}  // namespace hopcast
