#pragma once

#include <map>
#include <set>

#include "protocols/collectives/collective.hpp"
#include "protocols/one_sided/access.hpp"
#include "protocols/one_sided/lock_queue.hpp"

namespace hopcast {

/// The assertions of MPI_Win_fence, which must be the same on every rank.
struct FenceAssertions {
  /// MPI_MODE_NOPRECEDE: the fence completes no operation.
  bool no_precede = false;
  /// MPI_MODE_NOSUCCEED: no operation follows the fence.
  bool no_succeed = false;

  friend bool operator==(FenceAssertions, FenceAssertions) = default;
};

/// One rank's part in a window. Ranks are those of the window's communicator.
struct WindowMember {
  enum class Epoch : std::uint8_t { none, fence, start, lock };
  struct Lock {
    LockKind kind;
    bool no_check;
    bool is_held = false;
  };
  /// The lock epochs on a target, from the call that opens each to the return of the one that closes it.
  struct Claims {
    std::array<int, 2> all{};  // by LockKind
    std::array<int, 2> unchecked{};
  };

  // As an origin.
  Epoch epoch = Epoch::none;
  std::map<int, std::shared_ptr<Access>> accesses;
  std::map<int, Lock> locks;
  std::map<int, Latch> posts;
  /// The targets that have posted to this rank with no_check.
  std::set<int> unchecked_posts;
  std::int64_t fences = 0;
  /// The rank's last fence allowed operations.
  bool follows_fence = false;
  /// The call that the rank is in, for the report of a deadlock.
  std::string_view call;
  std::optional<int> call_target;

  // As a target.
  bool is_exposed = false;
  Latch completions;
  /// Origins that have yet to mark their last operation. They can be one fence ahead, so fences alternate.
  std::array<Latch, 2> marks;
  std::size_t turn = 0;
  LockQueue lock;
  Claims claims;
  /// The number of fences before the last lock on this rank, and before the last fenced operation on it.
  std::int64_t locked_after = -1;
  std::int64_t fenced_after = -1;

  /// Describes the epoch that would stay open if the rank ended now.
  std::optional<std::string_view> open_epoch() const {
    if (epoch == Epoch::start || epoch == Epoch::lock) {
      return epoch == Epoch::start ? "a start that no complete has closed"
                                   : "a lock that no unlock has closed";
    }
    if (is_exposed || !accesses.empty()) {
      return is_exposed ? "a post that no wait has closed" : "operations that no fence has closed";
    }
    return std::nullopt;
  }
};

struct WindowState {
  struct Fence {
    FenceAssertions assertions;
    int entered = 0;
  };

  explicit WindowState(int ranks)
      : members(ranks),
        barrier({}, ranks),
        count_origins({.operation = Collective::reduce_scatter_block, .size = Bytes(4), .element = Bytes(4)},
                      ranks) {}

  std::vector<WindowMember> members;
  /// The fences that some ranks have yet to enter, by number.
  std::map<std::int64_t, Fence> fences;
  Layout barrier;
  Layout count_origins;
};

}  // namespace hopcast
