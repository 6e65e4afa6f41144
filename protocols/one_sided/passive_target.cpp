// Lock, flush and unlock.

#include <fmt/format.h>

#include "protocols/one_sided/window.hpp"

namespace hopcast {
namespace {

auto granted(LockQueue& queue, Simulator& simulator, LockKind kind) {
  return Until{[&queue, &simulator, kind](Action done) { queue.request(simulator, kind, done); }};
}

bool conflicts(LockKind kind, const std::array<int, 2>& claims) {
  const auto& [shared, exclusive] = claims;
  return exclusive > 0 || (kind == LockKind::exclusive && shared > 0);
}

}  // namespace

WindowMember::Lock& Window::lock_on(int target, std::string_view call) {
  const auto lock = self_.locks.find(target);
  if (lock == self_.locks.end()) {
    refuse(fmt::format("calls {} on rank {} without a lock", call, comm_.member(target)));
  }
  return lock->second;
}

void Window::claim(int target, const WindowMember::Lock& lock, int change) {
  WindowMember::Claims& claims = state_.members[target].claims;
  const auto kind = static_cast<std::size_t>(lock.kind);
  claims.all.at(kind) += change;
  claims.unchecked.at(kind) += lock.no_check ? change : 0;
}

/// A deferred lock is released by an operation, which only the target's library can see.
bool Window::is_lock_in_hardware(int target) const {
  const RmaPath path = channel_.path(pair_with(target));
  return path == RmaPath::memory || (path == RmaPath::rdma && !defers_);
}

Task Window::lock(int target, LockKind kind, bool no_check) {
  const RankId peer = comm_.member(target);
  begin_epoch(Epoch::lock, "lock");
  WindowMember& other = state_.members[target];
  if (other.fenced_after == self_.fences) {
    refuse(
        fmt::format("calls lock on rank {} between two fences where it is also a target without one", peer));
  }
  other.locked_after = self_.fences;
  if (self_.locks.contains(target) || other.is_exposed) {
    refuse(fmt::format("calls lock on rank {}, which {}", peer,
                       other.is_exposed ? "has a post open" : "it has locked already"));
  }
  if (conflicts(kind, no_check ? other.claims.all : other.claims.unchecked)) {
    refuse(fmt::format(
        "calls lock on rank {} against another rank's lock, which no_check promises not to happen", peer));
  }
  WindowMember::Lock& lock = self_.locks.emplace(target, WindowMember::Lock{kind, no_check}).first->second;
  claim(target, lock, 1);
  open_access(target);
  // A rank may load and store in its own window as soon as the call returns.
  if (!defers_ || target == comm_.rank()) {
    enter("lock", target);
    co_await acquire(target, lock);
    co_await leave();
  }
}

Task Window::acquire(int target, WindowMember::Lock& lock) {
  if (!lock.is_held && !lock.no_check) {
    const bool by_hardware = is_lock_in_hardware(target);
    co_await channel_.request(pair_with(target), by_hardware);
    co_await granted(state_.members[target].lock, channel_.simulator(), lock.kind);
    co_await channel_.reply(pair_with(target), by_hardware);
    lock.is_held = true;
  }
}

Task Window::flush(int target) {
  WindowMember::Lock& lock = lock_on(target, "flush");
  Access& access = open_access(target);
  enter("flush", target);
  if (!access.deferred().empty()) {
    co_await acquire(target, lock);
    access.issue_deferred(true);
  } else if (access.batches() && is_exposed_to_us(target)) {
    access.issue_deferred(true);  // what has left already is not yet acknowledged
  }
  co_await access.finish();
  co_await leave();
}

Task Window::unlock_in_one_trip(int target, LockKind kind, RmaOperation operation) {
  LockQueue& queue = state_.members[target].lock;
  const RankPair pair = pair_with(target);
  co_await channel_.hand_over(pair, operation);
  co_await granted(queue, channel_.simulator(), kind);
  co_await channel_.apply(pair, operation);
  queue.release(channel_.simulator());
  co_await channel_.answer(pair, operation, RmaPath::messages);
  channel_.end_operation();
}

Task Window::release(int target, WindowMember::Lock& lock) {
  Access& access = open_access(target);
  LockQueue& queue = state_.members[target].lock;
  Simulator& simulator = channel_.simulator();
  if (!access.deferred().empty()) {
    co_await acquire(target, lock);
  }
  const bool by_hardware = is_lock_in_hardware(target);
  if (defers_ && lock.is_held && !by_hardware) {
    // Nobody can look before an exclusive lock is released, so its origin need not hear of that.
    access.issue_deferred(lock.kind == LockKind::shared || access.batches(),
                          [&queue, &simulator] { queue.release(simulator); });
    co_await access.finish();
    co_return;
  }
  access.issue_deferred(true);
  co_await access.finish();
  if (lock.is_held) {
    co_await channel_.request(access.ends(), by_hardware);
    queue.release(simulator);
    co_await channel_.reply(access.ends(), by_hardware);
  }
}

Task Window::unlock(int target) {
  WindowMember::Lock& lock = lock_on(target, "unlock");
  const std::vector<RmaOperation>& deferred = open_access(target).deferred();
  enter("unlock", target);
  if (deferred.size() == 1 && !open_access(target).batches() &&
      channel_.above_eager_limit(open_access(target).ends(), deferred.front().size) == Bytes() &&
      !lock.is_held && !lock.no_check && !is_lock_in_hardware(target)) {
    co_await unlock_in_one_trip(target, lock.kind, deferred.front());
  } else {
    co_await release(target, lock);
  }
  co_await leave();
  claim(target, lock, -1);
  self_.locks.erase(target);
  self_.accesses.erase(target);
  self_.epoch = self_.locks.empty() ? Epoch::none : Epoch::lock;
}

}  // namespace hopcast
