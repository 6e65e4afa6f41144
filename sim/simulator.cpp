#include "sim/simulator.hpp"

#include <stdexcept>

#include "sim/interruption.hpp"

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
  for (std::uint32_t count = 0; !stopped_ && !events_.empty(); ++count) {
    if (count % 1024 == 0) [[unlikely]] {
      throw_if_interrupted();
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
