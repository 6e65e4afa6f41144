#pragma once

#include <exception>
#include <stop_token>

namespace hopcast {

/// The caller has asked for the work to end.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

/// While it lives, this thread's simulations throw Interrupted soon after a stop is requested. So do the
/// threads and worker processes that they start.
class InterruptionScope {
 public:
  explicit InterruptionScope(std::stop_token token);
  InterruptionScope(const InterruptionScope&) = delete;
  InterruptionScope& operator=(const InterruptionScope&) = delete;
  ~InterruptionScope();

  /// That of this thread's innermost scope; without one, a token that never stops.
  static const std::stop_token& token();

 private:
  std::stop_token outer_;
};

void throw_if_interrupted();

}  // namespace hopcast
