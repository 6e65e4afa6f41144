#pragma once

#include <functional>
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

}  // namespace hopcast
