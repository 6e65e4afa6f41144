#pragma once

#include <functional>
#include <string_view>

namespace hopcast {

/// Hears how far long work has come, in words for the user. Several threads may call it at once, and so may
/// worker processes, each with its own copy.
using PulseListener = std::function<void(std::string_view)>;

/// While it lives, `listener` hears this thread's work, and that of the threads and processes that it starts.
class PulseScope {
 public:
  explicit PulseScope(PulseListener listener);
  PulseScope(const PulseScope&) = delete;
  PulseScope& operator=(const PulseScope&) = delete;
  ~PulseScope();

  /// That of this thread's innermost scope; empty without one.
  static PulseListener listener();

 private:
  PulseListener outer_;
};

/// Long work calls this many times a second. It may throw Interrupted.
void pulse(std::string_view status);

}  // namespace hopcast
