#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <set>

#include "protocols/collectives/call.hpp"
#include "protocols/matching/envelope.hpp"
#include "protocols/runtime/group.hpp"
#include "scenarios/traces/profile.hpp"
#include "scenarios/traces/spool.hpp"

namespace hopcast {

/// A part of one MPI call of a recorded program, whatever the format of its trace.
struct TraceStep {
  enum class Kind : std::uint8_t {
    nothing,
    sleep,  ///< For `size` picoseconds
    poll,   ///< A test or a probe that failed, which takes `size` picoseconds of its own
    send,
    receive,
    probe,
    wait,  ///< For all requests of this number. If `buffered`, for all such sends
    collective,
    counts,  ///< Before an alltoallv, for each peer: `size` is sent, and `request` received
    access,  ///< A one-sided operation
    fence,
    post,  ///< To the group numbered `size`
    start,
    complete,
    close,  ///< The wait after a post
    lock,
    unlock,
    flush,
    wait_any,  ///< For the first to complete of the requests numbered `unnamed_request`
    /// A wait of a waitall that may not have been for this request. A lenient replay leaves it to `wait_some`
    doubtful_wait,
    wait_some,  ///< In a lenient replay, for the first `size` to complete of the requests left to it
  };
  // Flags. The first three are as the tracer writes assertions.
  static constexpr std::uint8_t no_check = 1;
  static constexpr std::uint8_t no_precede = 2;
  static constexpr std::uint8_t no_succeed = 4;
  static constexpr std::uint8_t blocking = 8;
  static constexpr std::uint8_t synchronous = 16;
  static constexpr std::uint8_t exclusive = 32;
  static constexpr std::uint8_t buffered = 64;
  static constexpr std::uint8_t in_table = 128;  ///< `size` is where every member's Amounts are in the spool
  /// As `peer`, this means all ranks of a window; as `group`, all windows.
  static constexpr int every = -1;
  /// The number of every request that only a `wait_any` is known to end.
  static constexpr std::uint64_t unnamed_request = std::uint64_t{1} << 63;
  // Values of `combiner` for user-defined operators, numbered after MPI's own.
  static constexpr auto user_operator = static_cast<std::uint8_t>(operator_names.size());
  static constexpr std::uint8_t ordered_operator = user_operator + 1;

  Kind kind = Kind::nothing;
  std::uint8_t flags = 0;
  /// A Collective or an RmaKind.
  std::uint8_t operation = 0;
  std::uint8_t combiner = 0;
  std::optional<Datatype> datatype;
  /// The call's index in Profile::calls.
  std::uint16_t call = 0;
  /// The communicator's index in Recording::groups.
  int group = 0;
  /// The peer's rank, or a collective's root.
  int peer = 0;
  /// The message's tag, or the window's number.
  Tag tag = 0;
  std::int64_t size = 0;
  std::uint64_t request = 0;
  /// The computation before the step, in picoseconds or in flops.
  double work = 0;

  bool has(std::uint8_t flag) const { return (flags & flag) != 0; }

  /// Whether its time counts towards an MPI call in the profile.
  bool is_in_call() const { return !is_any_of({Kind::nothing, Kind::sleep}); }
  bool has_communicator() const {
    return is_in_call() &&
           !is_any_of({Kind::poll, Kind::wait, Kind::wait_any, Kind::doubtful_wait, Kind::wait_some});
  }
  /// Whether `peer` may be a wildcard: any source, or every rank of a window.
  bool allows_any_peer() const {
    return is_any_of({Kind::receive, Kind::probe, Kind::lock, Kind::unlock, Kind::flush});
  }
  /// Whether it is active-target synchronisation, which has no single peer.
  bool is_active_target() const {
    return is_any_of({Kind::fence, Kind::post, Kind::start, Kind::complete, Kind::close});
  }
  bool is_any_of(std::initializer_list<Kind> kinds) const { return std::ranges::count(kinds, kind) > 0; }
};

/// One rank's bytes in a collective, as Score-P counts them: once for each rank that they go to or come from.
struct Amounts {
  std::int64_t sent = 0;
  std::int64_t received = 0;
};

/// The calls of a program. They lie in a spool, so memory follows the ranks and not the length of the run.
struct Recording {
  static constexpr std::size_t block_steps = 128;

  struct Rank {
    /// Where each full block is in the spool.
    std::vector<std::int64_t> blocks;
    std::vector<TraceStep> rest;
  };

  std::unique_ptr<Spool> spool = std::make_unique<Spool>();
  std::vector<Rank> ranks;
  /// Groups of the job's ranks. Each communicator has its own entry, even if another has the same ranks.
  std::deque<Group> groups;
  /// The profile that the trace itself shows. It has no times if the work is in flops.
  Profile measured;
  bool is_in_flops = false;
  std::vector<std::string> notes;

  /// The first call that cannot be replayed, with its place; empty if there is none.
  std::string unreplayable;
  /// The names of all calls that cannot be replayed. Their time counts as computation.
  std::set<std::string> passed_over;
  /// The time in those calls, and in failed polls, in microseconds summed over all ranks.
  double passed_over_us = 0;
  double polled_us = 0;
  bool has_doubtful_waits = false;
};

}  // namespace hopcast
