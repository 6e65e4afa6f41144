#include "sim/simulator.hpp"

#include <fmt/format.h>

#include <stdexcept>

#include "sim/interruption.hpp"
#include "sim/pulse.hpp"
#include "sim/units.hpp"

namespace hopcast {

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
  for (std::uint64_t count = 0; !stopped_ && !events_.empty(); ++count) {
    if (count % 1024 == 0) [[unlikely]] {
      look_up(count);
    }
    events_.pop()();
  }
}

void Simulator::look_up(std::uint64_t events) const {
  constexpr std::uint64_t between_pulses = 1 << 16;
  throw_if_interrupted();
  if (events > 0 && events % between_pulses == 0) {
    pulse(fmt::format("{} simulated, {:.1f} million events", readable_time(now().microseconds()),
                      static_cast<double>(events) / 1e6));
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
