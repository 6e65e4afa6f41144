#pragma once

#include "protocols/rendezvous/rendezvous.hpp"

namespace hopcast {

/// The receiver answers the RTS with a clear to send (CTS), and the sender pushes the data with RDMA writes.
///
/// Each stripe has its own FIN, posted right behind the write, so the receive completes with no more help
/// from the sender. The send completes when the NIC's acknowledgements are reaped.
class WriteRendezvous final : public Rendezvous {
 public:
  explicit WriteRendezvous(Services& services) : services_(services) {}

  void start(Message& message) override;

  /// Writes the data to a known buffer. `placed` runs when the receiver has all of it, and every FIN.
  void push(Message& message, Action placed);
  /// Completes the receive, once the data is placed and the message has matched.
  void receive(Message& message);

 private:
  /// The writes of one message. It may outlive the message, or its send.
  struct Push {
    Message* message;
    Operation* send;
    Endpoint sender;
    Action placed;
    std::size_t unplaced;
    std::size_t unreaped;
    /// The sender and the receiver, while they need it. They may be in different partitions.
    int users = 2;
  };
  struct Post {
    Push* push;
    Stripe stripe;
    bool is_fin;
  };

  const LogGP& control(RankId rank) const { return services_.loggp(rank).control(); }
  const LogGP& costs(const Message& message) const {
    return services_.loggp(message.source).at(message.size, message.size);
  }
  void send_cts(Message& message);
  void cts_handled(Message& message);
  void post(Post& post);
  void arrived(Push& push);
  void acknowledged(Push& push);
  void reaped(Push& push);
  void leave(Push& push);
  void received(Message& message);

  Services& services_;
};

}  // namespace hopcast
