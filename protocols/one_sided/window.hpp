#pragma once

#include <span>

#include "protocols/one_sided/window_state.hpp"

namespace hopcast {

/// One rank's handle on a window over a communicator: MPI's one-sided calls, in the immediate and the
/// deferred designs that Gropp and Thakur (2005) compare, and in Open MPI's batched one. A call that misuses
/// an epoch throws InputError.
///
/// A handle must outlive its calls, but the epochs are the window's. `no_check` is MPI_MODE_NOCHECK.
class Window {
 public:
  /// A communicator can have several windows.
  explicit Window(const Communicator& comm, int number = 0);

  void issue(const RmaOperation& operation, int target);
  void put(Bytes size, int target) { issue({RmaKind::put, size}, target); }
  void get(Bytes size, int target) { issue({RmaKind::get, size}, target); }
  void accumulate(Bytes size, int target) { issue({RmaKind::accumulate, size}, target); }

  Task fence(FenceAssertions assertions = {});
  /// Whether the last fence opened an epoch that allows operations.
  bool is_fenced() const { return self_.epoch == Epoch::fence; }

  void post(std::span<const int> origins, bool no_check = false);
  Task start(std::span<const int> targets, bool no_check = false);
  Task complete();
  Task wait();

  Task lock(int target, LockKind kind, bool no_check = false);
  /// Waits until the operations so far have taken effect.
  Task flush(int target);
  Task unlock(int target);

 private:
  using Epoch = WindowMember::Epoch;

  [[noreturn]] void refuse(std::string_view what) const;
  /// Throws InputError if another kind of access epoch is open.
  void begin_epoch(Epoch epoch, std::string_view call);
  void check_operation(const RmaOperation& operation, int target);
  RankPair pair_with(int target) const { return {comm_.member(comm_.rank()), comm_.member(target)}; }
  Access& open_access(int target);
  /// Whether the origin knows that the target's side of the epoch has begun.
  bool is_exposed_to_us(int target);
  /// Enters a synchronisation call, in which the rank polls and may wait.
  void enter(std::string_view call, std::optional<int> target = {});
  Task leave();
  Task finish_accesses();

  void check_fence(FenceAssertions assertions);
  Task close_by_counting();
  Task await_posts(std::string_view call);

  WindowMember::Lock& lock_on(int target, std::string_view call);
  void claim(int target, const WindowMember::Lock& lock, int change);
  bool is_lock_in_hardware(int target) const;
  Task acquire(int target, WindowMember::Lock& lock);
  Task unlock_in_one_trip(int target, LockKind kind, RmaOperation operation);
  Task release(int target, WindowMember::Lock& lock);

  Communicator comm_;
  RmaChannel& channel_;
  WindowState& state_;
  WindowMember& self_;
  bool defers_;
};

}  // namespace hopcast
