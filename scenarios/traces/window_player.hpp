#pragma once

#include <map>

#include "protocols/one_sided/window.hpp"
#include "scenarios/traces/recording.hpp"

namespace hopcast {

/// Takes one rank's one-sided steps.
class WindowPlayer {
 public:
  /// `comm` is that of the step's window.
  Task take(TraceStep step, Communicator comm, const Recording& recording);

 private:
  struct Open {
    Window window;
    /// The targets that it has locks on.
    std::set<int> locked;
    /// Under MPI_Win_lock_all a target is locked when it is first used. This is whether without a check.
    std::optional<bool> locks_all;
  };

  static Task lock(Open& open, int target, LockKind kind, bool no_check);
  static Task pass(Open& open, TraceStep step, Communicator comm);

  std::map<Tag, Open> windows_;
};

}  // namespace hopcast
