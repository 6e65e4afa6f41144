#include "tools/report/progress_line.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <chrono>
#include <iostream>
#include <mutex>

namespace hopcast {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

bool has_terminal() { return isatty(STDERR_FILENO) != 0; }

/// A line that wraps cannot be overwritten.
int terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() {
    // A worker process may have written to it too.
    if (is_on_terminal_ && (!count_.empty() || Clock::now() - start_ > quiet_start)) {
      std::cerr << "\033[K";
    }
  }

  /// The one that lives, or else a new one if it is `needed`.
  static std::shared_ptr<StatusLine> shared(bool needed) {
    static std::mutex mutex;
    static std::weak_ptr<StatusLine> living;
    const std::scoped_lock lock(mutex);
    std::shared_ptr<StatusLine> line = living.lock();
    if (!line && needed) {
      living = line = std::make_shared<StatusLine>();
    }
    return line;
  }

  void count(std::string text, bool is_last) {
    const std::scoped_lock lock(mutex_);
    const bool is_first = std::exchange(count_, std::move(text)).empty();
    if (is_due() || (is_on_terminal_ && (is_first || is_last))) {
      show(count_);
    }
  }

  void beat(std::string_view status) {
    // A worker process may have copied the lock from a thread that held it, so this never waits.
    const std::unique_lock lock(mutex_, std::try_to_lock);
    const Clock::duration elapsed = Clock::now() - start_;
    if (lock && elapsed > quiet_start && is_due()) {
      show(fmt::format("{}; {}", count_.empty() ? rough_duration(elapsed - 1s) + " so far" : count_, status));
    }
  }

 private:
  static constexpr Clock::duration quiet_start = 1s;

  bool is_due() const { return Clock::now() - shown_ > (is_on_terminal_ ? 100ms : 1min); }

  void show(std::string_view text) {
    std::cerr << (is_on_terminal_ ? fmt::format("{:.{}}\033[K\r", text, terminal_width() - 1)
                                  : fmt::format("hopcast: {}\n", text));
    shown_ = Clock::now();
  }

  std::mutex mutex_;
  bool is_on_terminal_ = has_terminal();
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = start_;
  std::string count_;
};

std::string in_words(const ProgressCount& headway, const std::string& things, Clock::duration elapsed) {
  std::string text = fmt::format("{} of {} {} ({}%)", headway.done, headway.total, things,
                                 100 * headway.done / headway.total);
  text += headway.failed > 0 ? fmt::format(", {} failed", headway.failed) : "";
  if (const auto own = static_cast<std::int64_t>(headway.done - headway.resumed); own > 0 && elapsed > 1s) {
    text +=
        fmt::format(", about {} left",
                    rough_duration(elapsed / own * static_cast<std::int64_t>(headway.total - headway.done)));
  }
  return text;
}

}  // namespace

OnProgress progress_line(std::string things) {
  std::shared_ptr<StatusLine> line = StatusLine::shared(has_terminal());
  if (!line) {
    return {};
  }
  return [line = std::move(line), things = std::move(things),
          start = Clock::now()](const ProgressCount& headway) {
    if (headway.total > 1) {
      line->count(in_words(headway, things, Clock::now() - start), headway.done == headway.total);
    }
  };
}

HeartbeatListener heartbeat_line() {
  return [line = StatusLine::shared(true)](std::string_view status) { line->beat(status); };
}

}  // namespace hopcast
