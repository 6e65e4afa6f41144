#pragma once

#include "protocols/rendezvous/rendezvous.hpp"

namespace hopcast {

/// For networks without RDMA. The receiver answers the RTS with a clear to send (CTS). Then the data flows in
/// fragments, for each of which both cores pay o and O, so both ranks must poll.
///
/// The sender runs at most a TCP window ahead of what the receiver has copied, or two fragments if that is
/// more.
class CopyRendezvous final : public Rendezvous {
 public:
  explicit CopyRendezvous(Services& services) : services_(services) {}

  void start(Message& message) override;

 private:
  struct Copy {
    Message* message;
    Bytes unsent;
    Bytes unreceived;
  };
  /// The data of one rail.
  struct Lane {
    Copy* copy;
    int rail;
    Bytes unposted;
    Bytes outstanding;
  };
  struct Fragment {
    Lane* lane;
    Bytes size;
  };

  void send_cts(Message& message);
  void cts_handled(Message& message);
  void fill(Lane& lane);
  void sent(Fragment& fragment);
  void arrived(Fragment& fragment);
  void received(Fragment& fragment);

  Services& services_;
};

}  // namespace hopcast
