#pragma once

#include <array>
#include <csignal>
#include <string>

namespace hopcast {

/// While it lives, a SIGINT or SIGTERM that ends the process first writes a message to standard error. The
/// innermost has the word.
class LastWords {
 public:
  explicit LastWords(std::string message);
  LastWords(const LastWords&) = delete;
  LastWords& operator=(const LastWords&) = delete;
  ~LastWords();

 private:
  static void speak(int signal);

  std::string message_;
  pid_t process_;
  const LastWords* outer_ = nullptr;
  std::array<bool, 2> is_handled_{};
};

}  // namespace hopcast
