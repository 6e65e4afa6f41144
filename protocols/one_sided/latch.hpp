#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "sim/kernel/simulator.hpp"

namespace hopcast {

/// Counts outstanding events. An event may arrive before it is expected.
class Latch {
 public:
  bool is_open() const { return missing_ <= 0; }
  void expect(std::int64_t count = 1) { missing_ += count; }
  void arrive(Simulator& simulator) {
    if (--missing_ == 0) {
      for (const std::coroutine_handle<> task : std::exchange(waiting_, {})) {
        simulator.after(Time(), Action::resume(task));
      }
    }
  }

  /// Waits until no event is outstanding.
  auto open() {
    struct Open : std::suspend_always {
      Latch* latch;
      bool await_ready() const { return latch->is_open(); }
      void await_suspend(std::coroutine_handle<> task) const { latch->waiting_.push_back(task); }
    };
    return Open{{}, this};
  }

 private:
  std::int64_t missing_ = 0;
  std::vector<std::coroutine_handle<>> waiting_;
};

}  // namespace hopcast
