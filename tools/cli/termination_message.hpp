#pragma once

#include <array>
#include <csignal>
#include <string>

namespace hopcast {

/// While it lives, a SIGINT or SIGTERM that ends the process first writes a message to standard error. The
/// innermost has the word.
class TerminationMessage {
 public:
  explicit TerminationMessage(std::string message);
  TerminationMessage(const TerminationMessage&) = delete;
  TerminationMessage& operator=(const TerminationMessage&) = delete;
  ~TerminationMessage();

 private:
  static void speak(int signal);

  std::string message_;
  pid_t process_;
  const TerminationMessage* outer_ = nullptr;
  std::array<bool, 2> is_handled_{};
};

}  // namespace hopcast
