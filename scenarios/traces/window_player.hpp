#pragma once

#include <map>

#include "protocols/one_sided/window.hpp"
#include "scenarios/traces/recording.hpp"

namespace hopcast {

/// Replays one rank's one-sided steps.
class WindowPlayer {
 public:
  /// `comm` is the communicator of the step's window.
  Task take(TraceStep step, Communicator comm, const Recording& recording);

 private:
  struct Open {
    Window window;
    /// The targets that this rank has locked.
    std::set<int> locked;
    /// Set under MPI_Win_lock_all, which locks each target at first use; true with MPI_MODE_NOCHECK.
    std::optional<bool> locks_all;
  };

  static Task lock(Open& open, int target, LockKind kind, bool no_check);
  static Task pass(Open& open, TraceStep step, Communicator comm);

  std::map<Tag, Open> windows_;
};

}  // namespace hopcast
