#include "tools/cli/termination_message.hpp"

#include <unistd.h>

#include <atomic>

namespace hopcast {
namespace {

constexpr std::array endings{SIGINT, SIGTERM};

std::atomic<const TerminationMessage*> last_words = nullptr;

}  // namespace

TerminationMessage::TerminationMessage(std::string message)
    : message_((isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "") + std::move(message)), process_(getpid()) {
  outer_ = last_words.exchange(this);
  for (std::size_t index = 0; index < endings.size(); ++index) {
    // One that is ignored, or that the program around us handles, ends nothing.
    struct sigaction action{};
    sigaction(endings.at(index), nullptr, &action);
    is_handled_.at(index) = action.sa_handler == SIG_DFL;
    if (is_handled_.at(index)) {
      std::signal(endings.at(index), speak);
    }
  }
}

TerminationMessage::~TerminationMessage() {
  for (std::size_t index = 0; index < endings.size(); ++index) {
    if (is_handled_.at(index)) {
      std::signal(endings.at(index), SIG_DFL);
    }
  }
  last_words = outer_;
}

void TerminationMessage::speak(int signal) {
  // Worker processes inherit the handler.
  if (const TerminationMessage* words = last_words.exchange(nullptr);
      words != nullptr && words->process_ == getpid()) {
    [[maybe_unused]] const ssize_t written =
        write(STDERR_FILENO, words->message_.data(), words->message_.size());
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace hopcast
