#pragma once

#include "protocols/runtime/services.hpp"
#include "sim/kernel/intrusive_hash.hpp"

namespace hopcast {

/// Carries an eager message in fragments, so that the sender's copy, the wire and the receiver's copy
/// overlap. The first fragment has the envelope, and pays the overheads.
class EagerFragments {
 public:
  explicit EagerFragments(Services& services);

  bool applies_to(const Message& message) const {
    return is_used_ && message.size > longest(message).value_or(Bytes::max()) && message.stripes == 1 &&
           message.protocol != Protocol::rendezvous;
  }

  /// Completes an eager send when its last fragment leaves. The caller pays for the `tail` of the overhead.
  void send(Message& message, Time tail, Action envelope_arrived);
  /// Called when the message has matched its receive. `received` runs once all of it is copied out.
  void receive(Message& message, Action received);

 private:
  struct Train {
    Message* message;
    Bytes fragment;
    Action envelope_arrived;
    Action received = Action::nothing();
    Bytes sent;
    /// The bytes that arrived before a receive matched.
    Bytes waiting;
    Bytes copied;
    Train* next = nullptr;
  };
  struct Fragment {
    Train* train;
    Bytes size;
  };

  static std::uint64_t message_of(const Train& train) {
    return reinterpret_cast<std::uintptr_t>(train.message);
  }

  std::optional<Bytes> longest(const Message& message) const {
    return services_.limits_at(message.source).fragment;
  }
  void first_arrived(Train& train);
  void inject(Fragment& fragment);
  void arrived(Fragment& fragment);
  void copy_out(Fragment& fragment, Time overhead);
  void copied(Fragment& fragment);

  Services& services_;
  bool is_used_;
  /// The trains whose envelope has arrived, until they meet their receive.
  PerPartition<IntrusiveHash<Train, message_of>> unmatched_;
};

}  // namespace hopcast
