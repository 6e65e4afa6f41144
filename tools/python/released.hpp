#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <functional>
#include <future>
#include <optional>
#include <thread>

#include "sim/process/file_guard.hpp"
#include "sim/process/interruption.hpp"

namespace hopcast {

constexpr std::chrono::milliseconds between_signal_checks{50};

/// Does `work` without the GIL, on a thread of its own, while this one listens for Ctrl-C.
inline void run_released(const std::function<void()>& work) {
  std::packaged_task<void()> task(work);
  std::future<void> end = task.get_future();
  const pybind11::gil_scoped_release release;
  std::jthread worker([&task, files = FileGuard::files()](const std::stop_token& token) {
    const FileGuard guard(files);
    const InterruptionScope scope(token);
    task();
  });
  while (end.wait_for(between_signal_checks) == std::future_status::timeout) {
    const pybind11::gil_scoped_acquire acquire;
    if (PyErr_CheckSignals() != 0) {
      worker.request_stop();  // with the GIL, which a collective's stop callback needs
      throw pybind11::error_already_set();
    }
  }
  end.get();
}

/// The same for work with a result.
template <class Work>
auto released(const Work& work) {
  std::optional<decltype(work())> result;
  run_released([&] { result.emplace(work()); });
  return std::move(*result);
}

/// For work that waits for no thread or process, and so can itself listen for Ctrl-C. Waking another thread
/// would cost a small scenario as much as simulating it.
template <class Work>
auto released_here(const Work& work) {
  using Clock = std::chrono::steady_clock;
  const pybind11::gil_scoped_release release;
  const InterruptionScope scope({}, [checked = Clock::now()]() mutable {
    if (Clock::now() - checked > between_signal_checks) {
      const pybind11::gil_scoped_acquire acquire;
      checked = Clock::now();
      if (PyErr_CheckSignals() != 0) {
        throw pybind11::error_already_set();
      }
    }
  });
  return work();
}

}  // namespace hopcast
