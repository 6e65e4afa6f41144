#pragma once

#include <coroutine>

#include "sim/kernel/action.hpp"
#include "sim/kernel/event_queue.hpp"
#include "sim/kernel/pool.hpp"
#include "sim/kernel/task.hpp"

namespace hopcast {

/// Sees each event as it is scheduled, and gives the action to run in its place.
class Interceptor {
 public:
  Interceptor() = default;
  Interceptor(const Interceptor&) = delete;
  Interceptor& operator=(const Interceptor&) = delete;
  virtual ~Interceptor() = default;

  virtual Action intercept(Action action) = 0;
};

/// One simulation's clock, events, tasks and memory. Simulators share nothing, so each can have its own
/// thread.
class Simulator {
 public:
  Simulator() = default;
  Simulator(const Simulator&) = delete;
  Simulator& operator=(const Simulator&) = delete;
  ~Simulator() { destroy_tasks(); }

  Time now() const { return events_.now(); }
  Pool& pool() { return pool_; }

  /// Actions for the same time run in the order in which they were scheduled.
  [[gnu::always_inline]] void at(Time time, Action action) {
    if (time.count() < (now().count() | intercept_mask_)) [[unlikely]] {
      inspect(time, action);
    } else {
      events_.push(time, action);
    }
  }
  void after(Time delay, Action action) { at(now() + delay, action); }

  /// Starts a task now, behind what is already due, and owns it until it ends.
  void spawn(Task task) { at(now(), Action::resume(adopt(std::move(task)))); }
  /// Like `spawn`, but the task runs up to its first wait before this returns.
  void spawn_at_once(Task task) { adopt(std::move(task)).resume(); }

  auto sleep(Time duration) {
    struct Sleep : std::suspend_always {
      Simulator* simulator;
      Time duration;
      void await_suspend(std::coroutine_handle<> task) const {
        simulator->after(duration, Action::resume(task));
      }
    };
    return Sleep{{}, this, duration};
  }

  void intercept(Interceptor& interceptor) {
    interceptor_ = &interceptor;
    intercept_mask_ = Time::max().count();
  }

  /// Runs until no event is left, or until `stop`.
  void run();
  void stop() { stopped_ = true; }

  bool has_unfinished_tasks() const { return spawned_ != nullptr; }
  /// Destroys the unfinished tasks early, for an owner whose other members their destructors use.
  void destroy_tasks();

 private:
  void inspect(Time time, Action action);
  Task::Handle adopt(Task task);

  Pool pool_;
  EventQueue events_{pool_};
  Task::promise_type* spawned_ = nullptr;
  Interceptor* interceptor_ = nullptr;
  /// All ones if there is an interceptor, so that one test in `at` catches both it and a time in the past.
  std::int64_t intercept_mask_ = 0;
  bool stopped_ = false;
};

}  // namespace hopcast
