#pragma once

#include <array>
#include <string_view>

#include "protocols/one_sided/latch.hpp"
#include "protocols/runtime/services.hpp"

namespace hopcast {

enum class RmaKind : std::uint8_t { put, get, accumulate, get_accumulate, fetch_and_op, compare_and_swap };
inline constexpr std::array<std::string_view, 6> rma_names{
    "put", "get", "accumulate", "get-accumulate", "fetch-and-op", "compare-and-swap"};

struct RmaTraits {
  bool reduces, fetches, takes_one_element;
};
inline constexpr std::array<RmaTraits, rma_names.size()> rma_traits{{
    {false, false, false},  // put
    {false, true, false},   // get
    {true, false, false},   // accumulate
    {true, true, false},    // get_accumulate
    {true, true, true},     // fetch_and_op
    {true, true, true},     // compare_and_swap
}};

struct RmaOperation {
  RmaKind kind;
  Bytes size;

  const RmaTraits& traits() const { return rma_traits[static_cast<std::size_t>(kind)]; }
  bool reduces() const { return traits().reduces; }
  bool fetches() const { return traits().fetches; }
  Bytes sent() const { return kind == RmaKind::get ? Bytes() : size; }
  Bytes fetched() const { return fetches() ? size : Bytes(); }
};

enum class RmaPath : std::uint8_t {
  memory,    ///< The origin's core reaches the target's memory
  rdma,      ///< The target's NIC serves it alone
  messages,  ///< The target's library must make progress
};

/// An origin and its target.
struct RankPair {
  RankId from;
  RankId to;

  RankPair back() const { return {to, from}; }
};

/// Moves one-sided operations and their control messages. It knows nothing of epochs, or of order.
class RmaChannel {
 public:
  explicit RmaChannel(Services& services) : services_(services) {}

  Simulator& simulator() const { return services_.hardware.simulator; }
  const MpiSettings& settings() const { return services_.settings; }

  /// Throws InputError if too many operations are in flight. Each takes about a kilobyte of memory.
  static void check_in_flight(std::int64_t operations);
  void begin_operation() { check_in_flight(++in_flight_); }
  void end_operation() { --in_flight_; }

  RmaPath path(RankPair pair) const;
  /// A NIC's atomics take eight bytes, so a longer reduction needs the target's library.
  RmaPath path(RankPair pair, const RmaOperation& operation) const;

  /// Runs an operation from the origin's overhead until it has taken effect. An RDMA get has then returned.
  Task deliver(RankPair pair, RmaOperation operation, RmaPath path);
  /// Follows `deliver`, until the origin has the acknowledgement and any data.
  Task answer(RankPair pair, RmaOperation operation, RmaPath path);

  Bytes above_eager_limit(RankPair pair, Bytes size) const {
    return services_.above_eager_limit(pair.from, pair.to, size, is_local(pair));
  }

  /// Sends an operation's data in a message, which the target buffers without applying it.
  Task hand_over(RankPair pair, RmaOperation operation) {
    return message(pair, operation.sent(), Role::call);
  }
  /// Applies an operation that the target has buffered.
  Task apply(RankPair pair, RmaOperation operation);

  /// Sends a control message, and waits until it is handled. One `by_hardware` needs no core at the target.
  Task request(RankPair pair, bool by_hardware = false);
  /// Sends the answer to a `request`, from `pair.to`.
  Task reply(RankPair pair, bool by_hardware);
  /// Sends a control message once `earlier` is open, as behind a fence in the NIC's queue.
  Task request_behind(RankPair pair, Latch& earlier);

  /// Pays the overhead at `pair.to` of seeing that an RDMA operation has completed.
  auto notice(RankPair pair) {
    return Until{[this, pair](Action done) {
      services_.progress.react(endpoint_at(pair.back()), {control(pair.back()).receive_overhead}, done);
    }};
  }

 private:
  enum class Role : std::uint8_t { call, reducing_call, reply };

  bool is_local(RankPair pair) const {
    return pair.from == pair.to || services_.hardware.share_memory(pair.from, pair.to);
  }
  Endpoint endpoint_at(RankPair pair, int rail = 0) const {
    return {{pair.from}, rail, is_local(pair) || !services_.hardware.machine.has_rdma(pair.from, pair.to)};
  }
  const LogGP& control(RankPair pair) const { return services_.hardware.loggp(pair.from, pair.to).control(); }
  const LogGP& costs(RankPair pair, Bytes part, Bytes whole) const;
  Work reduction(RankId rank, Bytes size) const;
  std::vector<Stripe> stripes_of(RankPair pair, Bytes size);

  auto work(RankPair pair, Work amount) {
    return Until{
        [this, pair, amount](Action done) { services_.progress.run(endpoint_at(pair), amount, done); }};
  }
  auto travel(const Transfer& transfer) {
    return Until{[this, transfer](Action done) {
      transfer.source == transfer.destination ? simulator().after(Time(), done)
                                              : services_.hardware.send(transfer, done);
    }};
  }
  Transfer empty(RankPair pair) {
    return {pair.from, pair.to, Bytes(), stripes_of(pair, Bytes()).front().rail};
  }

  Task copy(RankPair pair, RmaOperation operation);
  Task by_rdma(RankPair pair, RmaOperation operation);
  Task rdma_stripe(RankPair pair, RmaOperation operation, Stripe stripe, Time before, Latch& left);
  Task message(RankPair pair, Bytes size, Role role);
  Task fragment(RankPair pair, Bytes whole, Stripe part, Role role, Latch& left);

  Services& services_;
  std::int64_t in_flight_ = 0;
};

}  // namespace hopcast
