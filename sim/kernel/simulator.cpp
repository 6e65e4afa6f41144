#include "sim/kernel/simulator.hpp"

#include <fmt/format.h>

#include <chrono>
#include <stdexcept>

#include "sim/process/heartbeat.hpp"
#include "sim/process/interruption.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

using Clock = std::chrono::steady_clock;

/// Checks for an interruption, and sends a heartbeat if 50 ms have passed since the last.
void report_progress(std::uint64_t events, Time now, Clock::time_point& last_heartbeat) {
  throw_if_interrupted();
  if (Clock::now() - last_heartbeat > std::chrono::milliseconds(50)) {
    last_heartbeat = Clock::now();
    heartbeat(fmt::format("{} simulated, {:.2f} million events", readable_time(now.microseconds()),
                          static_cast<double>(events) / 1e6));
  }
}

}  // namespace

Task::Handle Simulator::adopt(Task task) {
  const Task::Handle handle = std::exchange(task.handle_, {});
  Task::promise_type& promise = handle.promise();
  promise.link = &spawned_;
  promise.next = std::exchange(spawned_, &promise);
  if (promise.next != nullptr) {
    promise.next->link = &promise.next;
  }
  return handle;
}

void Simulator::run() {
  const FrameScope frames(pool_);
  stopped_ = false;
  Clock::time_point last_heartbeat = Clock::now();
  for (std::uint64_t count = 0; !stopped_ && !events_.empty(); ++count) {
    if (count % 1024 == 0) [[unlikely]] {
      report_progress(count, now(), last_heartbeat);
    }
    events_.pop()();
  }
}

void Simulator::destroy_tasks() {
  while (spawned_ != nullptr) {
    spawned_->destroy_spawned();
  }
}

void Simulator::inspect(Time time, Action action) {
  if (time < now()) {
    throw std::logic_error("an event was scheduled in the past");
  }
  events_.push(time, interceptor_->intercept(action));
}

}  // namespace hopcast
