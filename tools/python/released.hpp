#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <functional>
#include <future>
#include <optional>
#include <thread>

#include "sim/interruption.hpp"

namespace hopcast {

/// Does `work` without the GIL, on a thread of its own, while this one listens for Ctrl-C.
inline void run_released(const std::function<void()>& work) {
  std::packaged_task<void()> task(work);
  std::future<void> end = task.get_future();
  const pybind11::gil_scoped_release release;
  std::jthread worker([&task](const std::stop_token& token) {
    const InterruptionScope scope(token);
    task();
  });
  while (end.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout) {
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

}  // namespace hopcast
