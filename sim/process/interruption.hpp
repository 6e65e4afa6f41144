#pragma once

#include <exception>
#include <functional>
#include <stop_token>

namespace hopcast {

/// Thrown when the caller has asked for the work to end.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

/// While it lives, this thread's simulations throw Interrupted soon after a stop is requested. So do the
/// threads and worker processes that they start.
class InterruptionScope {
 public:
  /// This thread also calls `poll` now and then, which may throw.
  explicit InterruptionScope(std::stop_token token, std::function<void()> poll = {});
  InterruptionScope(const InterruptionScope&) = delete;
  InterruptionScope& operator=(const InterruptionScope&) = delete;
  ~InterruptionScope();

  /// The token of this thread's innermost scope; without one, a token that never stops.
  static std::stop_token token();

 private:
  friend void throw_if_interrupted();

  std::stop_token token_;
  std::function<void()> poll_;
  const InterruptionScope* outer_;
};

void throw_if_interrupted();

}  // namespace hopcast
