#pragma once

#include <vector>

#include "protocols/rendezvous/rendezvous.hpp"

namespace hopcast {

/// For networks without RDMA. The receiver answers the RTS with a clear to send (CTS). Then the data flows in
/// fragments, for each of which both cores pay o and O, so both ranks must poll.
///
/// The sender runs at most a TCP window ahead of what the receiver has copied, or two fragments if that is
/// more.
///
/// Under TCP, handshakes and data share the connections and the NIC's queue. Where a rank both sends and
/// receives and the rank that sends to it is late by more than a latency, its CTS therefore falls behind its
/// own data. ExchangeOrder::in_turn assumes that of half the pairs. Outside collectives, a second long
/// message from the same rank is taken to find them in step.
class CopyRendezvous final : public Rendezvous {
 public:
  explicit CopyRendezvous(Services& services) : services_(services) {}

  /// Notes that the RTS of a message by TCP is being sent.
  void announce(const Message& message);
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

  /// A rank's messages that take turns.
  struct Exchanges {
    /// Its sends that await their CTS.
    int uncleared = 0;
    RankId last_source = -1;
  };

  bool takes_turns(const Message& message) const;
  bool comes_late(const Message& message);
  void answer(Message& message);
  void answer_late(Message& message);
  void send_cts(Message& message);
  void cts_handled(Message& message);
  void fill(Lane& lane);
  void sent(Fragment& fragment);
  void arrived(Fragment& fragment);
  void received(Fragment& fragment);

  Services& services_;
  std::vector<Exchanges> ranks_;
};

}  // namespace hopcast
