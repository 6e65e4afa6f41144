#pragma once

#include <vector>

#include "models/machine/hardware.hpp"
#include "protocols/runtime/operation.hpp"
#include "protocols/runtime/settings.hpp"

namespace hopcast {

/// Back-pressure: an eager send between nodes ends only once its data has a place on the sender's side.
///
/// Under TCP that is the connection's socket. With RDMA a rank has 256 buffers, which together hold
/// `send_buffer`. As verbs programs do, it asks to hear of only some arrivals, and frees a quarter at
/// once when the acknowledgement is back. A receiver that is late holds no sender back: it has room for any
/// number of unexpected messages.
class SendBuffers {
 public:
  SendBuffers(Hardware& hardware, const MpiSettings& settings);

  /// Takes buffers for an eager message. Returns what the network must run in place of `arrived`.
  Action take(const Message& message, Action arrived) {
    if (ranks_.empty() || message.by_tcp) {
      return arrived;
    }
    Counts& own = ranks_[message.source];
    own.taken += message.size <= buffer_ ? 1 : buffers_for(message.size);
    return own.taken - own.signalled < buffers / 4 ? arrived : signalled(message.source, arrived);
  }

  /// Completes an eager send whose message the network has, now or when there is room.
  void complete(Operation& send) {
    if (!hardware_.machine.has_rdma(send.owner, send.peer)) {
      await_socket(send);
    } else if (!ranks_.empty() && is_full(send.owner)) [[unlikely]] {
      await_buffers(send);
    } else {
      finish(send);
    }
  }

 private:
  static constexpr std::uint32_t buffers = 256;

  /// A rank's buffers since the start. The counts wrap around, so only their differences mean anything.
  struct Counts {
    std::uint32_t taken = 0;
    std::uint32_t signalled = 0;
    std::uint32_t freed = 0;
  };
  struct Signal {
    RankId rank;
    std::uint32_t frees;
    Action arrived;
  };
  struct Waiter {
    Operation* send;
    std::uint32_t taken;
    Waiter* next = nullptr;
  };

  std::uint32_t buffers_for(Bytes size) const;
  bool is_full(RankId rank) const { return ranks_[rank].taken - ranks_[rank].freed > buffers; }
  Action signalled(RankId rank, Action arrived);
  void acknowledge(Signal& signal);
  void free(Signal& signal);
  void await_buffers(Operation& send);
  void await_socket(Operation& send);
  void finish(Operation& send) { hopcast::complete(send, hardware_.simulator.pool()); }

  Hardware& hardware_;
  Bytes buffer_;
  std::vector<Counts> ranks_;  // none without a limit
  LazyArray<Fifo<Waiter>> waiters_;
};

}  // namespace hopcast
