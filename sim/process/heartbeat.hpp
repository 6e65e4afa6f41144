#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <string>
#include <string_view>

namespace hopcast {

/// Receives progress reports of long work, as text for the user. Several threads may call it at once, and so
/// may worker processes, each with its own copy.
using HeartbeatListener = std::function<void(std::string_view)>;

/// While it lives, `listener` hears this thread's work, and that of the threads and processes that it starts.
class HeartbeatScope {
 public:
  explicit HeartbeatScope(HeartbeatListener listener);
  HeartbeatScope(const HeartbeatScope&) = delete;
  HeartbeatScope& operator=(const HeartbeatScope&) = delete;
  ~HeartbeatScope();

  /// The listener of this thread's innermost scope; empty without one.
  static HeartbeatListener listener();

 private:
  HeartbeatListener outer_;
};

/// Long work calls this many times a second. It may throw Interrupted.
void heartbeat(std::string_view status);

/// A duration as a user would say it, such as "3 min".
std::string rough_duration(std::chrono::steady_clock::duration time);
/// For example "40% of the run, about 3 min left". It assumes that the rest goes as fast as the `share` that
/// is done.
std::string share_and_time_left(double share, std::string_view whole,
                                std::chrono::steady_clock::duration elapsed);

/// Reports the progress of work that has a known number of steps. While it lives, its report replaces those
/// of the work within, on this thread and on those that it starts.
class ProgressMeter {
 public:
  /// `whole` names the work, as in "the predictions".
  ProgressMeter(std::size_t steps, std::string whole);

  /// Counts a step as done. Several threads may call it at once.
  void advance(std::size_t steps = 1);

 private:
  void report() const;

  std::size_t steps_;
  std::string whole_;
  std::atomic<std::size_t> done_ = 0;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  HeartbeatListener outer_ = HeartbeatScope::listener();
  HeartbeatScope scope_;
};

}  // namespace hopcast
