#pragma once

#include <bitset>
#include <map>
#include <tuple>

#include "protocols/runtime/services.hpp"

namespace hopcast {

/// The ready-to-receive (RTR) of a speculative rendezvous (Rashti and Afsahi, 2008). An early receiver with a
/// long buffer offers it, and a sender that has the offer writes at once.
///
/// Both ranks count the messages of each envelope, and an RTR names the one that its receive will match. So
/// an RTR whose message went eagerly, or crossed it with an RTS, can meet no later send. Only a wildcard
/// makes that number uncertain, so no RTR is sent for one, or from behind one.
class Speculation {
 public:
  explicit Speculation(Services& services) : services_(services) {}

  /// Called when a posted receive has found no message.
  void posted(const Operation& receive);
  /// Returns whether the sender has an RTR, and so writes the message at once. Every send by RDMA calls it.
  bool sent(const Message& message);
  /// Called when the receiver sees the envelope. `receive` is the one that it matched, or null.
  void noticed(const Message& message, const Operation* receive);

 private:
  /// An envelope and its receiver.
  using Key = std::tuple<std::uint32_t, int, Tag, RankId>;

  /// An RTR, or one that was held back.
  struct Offer {
    bool is_sent;
    /// When the RTR would have reached the sender.
    Time due;
    bool is_seen = false;
    bool helps = false;
  };
  /// The counts for one key. It is erased when nothing is in flight, so the counts start again.
  struct Channel {
    std::int64_t sent = 0;
    std::int64_t noticed = 0;
    std::int64_t posted = 0;
    std::int64_t rtrs_in_flight = 0;
    std::map<std::int64_t, Offer> offers;  // by the number of their message
  };
  using Channels = std::map<Key, Channel>;
  struct Rtr {
    Channels::iterator channel;
    std::int64_t number;
    Transfer transfer;
  };
  struct History {
    std::bitset<Adaptation::longest_window> helped;  // the newest first
    int length = 0;
    bool is_stopped = false;
  };

  bool is_behind_wildcard(const Operation& receive) const;
  void send(Rtr& rtr);
  void arrived(Rtr& rtr);
  void seen(Rtr& rtr);
  void learn(const Message& message, bool helped);
  void forget_if_idle(Channels::iterator channel);

  Services& services_;
  Channels channels_;
  std::map<Key, History> histories_;
};

}  // namespace hopcast
