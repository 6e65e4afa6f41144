#include "sim/kernel/simulator.hpp"

#include <fmt/format.h>

#include <chrono>
#include <stdexcept>

#include "sim/process/heartbeat.hpp"
#include "sim/process/interruption.hpp"
#include "sim/units/units.hpp"

namespace hopcast {
namespace {

/// Between events, it hears of an interruption and tells of the run's progress.
class Lookout {
 public:
  void look(std::uint64_t events, Time now) {
    constexpr std::chrono::milliseconds between_pulses(50);
    throw_if_interrupted();
    if (Clock::now() - told_ > between_pulses) {
      told_ = Clock::now();
      heartbeat(fmt::format("{} simulated, {:.2f} million events", readable_time(now.microseconds()),
                            static_cast<double>(events) / 1e6));
    }
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point told_ = Clock::now();
};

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
  Lookout lookout;
  for (std::uint64_t count = 0; !stopped_ && !events_.empty(); ++count) {
    if (count % 1024 == 0) [[unlikely]] {
      lookout.look(count, now());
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
