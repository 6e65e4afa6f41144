#pragma once

#include <coroutine>
#include <cstddef>
#include <utility>

#include "sim/kernel/pool.hpp"

namespace hopcast {

/// While it lives, tasks made on this thread take their frames from `pool`.
/// A coroutine's operator new has no other way to learn which simulation it belongs to.
class FrameScope {
 public:
  explicit FrameScope(Pool& pool) : outer_(std::exchange(current, &pool)) {}
  FrameScope(const FrameScope&) = delete;
  FrameScope& operator=(const FrameScope&) = delete;
  ~FrameScope() { current = outer_; }

 private:
  friend class Task;
  static inline thread_local Pool* current = nullptr;
  Pool* outer_;
};

/// A coroutine that starts when it is awaited or spawned. An exception that leaves it ends the simulation: it
/// comes out of Simulator::run, and the awaiting task cannot catch it.
class [[nodiscard]] Task {
 public:
  struct promise_type;
  using Handle = std::coroutine_handle<promise_type>;

  struct promise_type {
    std::coroutine_handle<> caller;
    // A spawned task has no caller, and is in its simulator's list instead.
    promise_type* next = nullptr;
    promise_type** link = nullptr;

    struct Return : std::suspend_always {
      std::coroutine_handle<> await_suspend(Handle task) noexcept {
        if (task.promise().caller) {
          return task.promise().caller;
        }
        task.promise().destroy_spawned();
        return std::noop_coroutine();
      }
    };

    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() noexcept { return {}; }
    Return final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() { throw; }

    void destroy_spawned() {
      *link = next;
      if (next != nullptr) {
        next->link = link;
      }
      Handle::from_promise(*this).destroy();
    }

    // Each frame is followed by the pool that it came from.
    // NOLINTNEXTLINE(misc-new-delete-overloads): coroutines use the sized delete
    static void* operator new(std::size_t size) {
      Pool* pool = FrameScope::current;
      void* frame =
          pool != nullptr ? pool->allocate(size + sizeof(Origin)) : ::operator new(size + sizeof(Origin));
      origin(frame, size).pool = pool;
      return frame;
    }
    static void operator delete(void* frame, std::size_t size) {
      if (Pool* pool = origin(frame, size).pool) {
        pool->deallocate(frame, size + sizeof(Origin));
      } else {
        ::operator delete(frame);
      }
    }

   private:
    struct Origin {
      Pool* pool;
    };
    static Origin& origin(void* frame, std::size_t size) {
      return *reinterpret_cast<Origin*>(static_cast<std::byte*>(frame) + size);
    }
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Task& operator=(Task&&) = delete;
  ~Task() {
    if (handle_) {
      handle_.destroy();
    }
  }

  bool await_ready() const noexcept { return false; }
  std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) noexcept {
    handle_.promise().caller = caller;
    return handle_;
  }
  void await_resume() const noexcept {}

 private:
  friend class Simulator;
  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace hopcast
