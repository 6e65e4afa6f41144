#include "sim/process/heartbeat.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/process/interruption.hpp"

namespace hopcast {
namespace {

thread_local HeartbeatListener current_listener;

}  // namespace

HeartbeatScope::HeartbeatScope(HeartbeatListener listener)
    : outer_(std::exchange(current_listener, std::move(listener))) {}

HeartbeatScope::~HeartbeatScope() { current_listener = std::move(outer_); }

HeartbeatListener HeartbeatScope::listener() { return current_listener; }

void heartbeat(std::string_view status) {
  throw_if_interrupted();
  if (current_listener) {
    current_listener(status);
  }
}

std::string rough_duration(std::chrono::steady_clock::duration time) {
  using namespace std::chrono_literals;
  if (time >= 2h) {
    return fmt::format("{} h", (time + 30min) / 1h);
  }
  return time >= 2min ? fmt::format("{} min", (time + 30s) / 1min) : fmt::format("{} s", time / 1s + 1);
}

std::string share_and_time_left(double share, std::string_view whole,
                                std::chrono::steady_clock::duration elapsed) {
  // The share may be an estimate, so it never says that all is done. A very small one says little of the
  // pace.
  share = std::min(share, 0.99);
  const std::string text = fmt::format("{}% of {}", static_cast<int>(100 * share), whole);
  return share < 0.001
             ? text
             : fmt::format("{}, about {} left", text,
                           rough_duration(std::chrono::duration_cast<std::chrono::steady_clock::duration>(
                               elapsed * ((1 - share) / share))));
}

ProgressMeter::ProgressMeter(std::size_t steps, std::string whole)
    : steps_(std::max<std::size_t>(steps, 1)),
      whole_(std::move(whole)),
      scope_([this](std::string_view /*inner*/) { report(); }) {}

void ProgressMeter::advance(std::size_t steps) {
  done_ += steps;
  report();
}

void ProgressMeter::report() const {
  if (outer_) {
    outer_(share_and_time_left(static_cast<double>(done_) / static_cast<double>(steps_), whole_,
                               std::chrono::steady_clock::now() - start_));
  }
}

}  // namespace hopcast
