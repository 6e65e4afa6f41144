#include "tools/cli/progress_line.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <iostream>

namespace hopcast {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

std::string rough(Clock::duration time) {
  if (time >= 2h) {
    return fmt::format("{} h", (time + 30min) / 1h);
  }
  return time >= 2min ? fmt::format("{} min", (time + 30s) / 1min) : fmt::format("{} s", time / 1s + 1);
}

class Line {
 public:
  explicit Line(std::string things) : things_(std::move(things)) {}
  Line(const Line&) = delete;
  Line& operator=(const Line&) = delete;
  ~Line() {
    if (shown_) {
      std::cerr << "\r\033[K";
    }
  }

  void show(const Headway& headway) {
    const Clock::time_point now = Clock::now();
    if (headway.total < 2 || (shown_ && now - *shown_ < 100ms && headway.done < headway.total)) {
      return;
    }
    std::string text = fmt::format("{} of {} {}", headway.done, headway.total, things_);
    text += headway.failed > 0 ? fmt::format(", {} failed", headway.failed) : "";
    if (const auto own = static_cast<std::int64_t>(headway.done - headway.resumed);
        own > 0 && now - start_ > 1s) {
      text += fmt::format(", about {} left", rough((now - start_) / own *
                                                   static_cast<std::int64_t>(headway.total - headway.done)));
    }
    std::cerr << "\r" + text + "\033[K";
    shown_ = now;
  }

 private:
  std::string things_;
  Clock::time_point start_ = Clock::now();
  std::optional<Clock::time_point> shown_;
};

}  // namespace

OnProgress progress_line(std::string things) {
  if (isatty(STDERR_FILENO) == 0) {
    return {};
  }
  return [line = std::make_shared<Line>(std::move(things))](const Headway& headway) { line->show(headway); };
}

}  // namespace hopcast
