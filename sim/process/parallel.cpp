#include "sim/process/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>
#include <vector>

#include "sim/process/file_guard.hpp"
#include "sim/process/heartbeat.hpp"
#include "sim/process/interruption.hpp"

namespace hopcast {
namespace {

thread_local SimulationThreads current_threads;

}  // namespace

ThreadsScope::ThreadsScope(SimulationThreads threads) : outer_(std::exchange(current_threads, threads)) {}

ThreadsScope::~ThreadsScope() { current_threads = outer_; }

SimulationThreads ThreadsScope::threads() { return current_threads; }

int available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0
             ? CPU_COUNT(&cores)
             : static_cast<int>(std::thread::hardware_concurrency());
}

void in_parallel(std::size_t count, int threads, const std::function<void(std::size_t)>& work) {
  std::vector<std::exception_ptr> errors(count);
  std::atomic<std::size_t> next = 0;
  const auto width =
      static_cast<int>(std::max<std::size_t>(std::min<std::size_t>(std::max(threads, 1), count), 1));
  SimulationThreads each = current_threads;
  each.count = each.is_chosen ? each.count : std::max(each.count / width, 1);
  const auto take_turns = [&, token = InterruptionScope::token(), listener = HeartbeatScope::listener(),
                           files = FileGuard::files()] {
    const ThreadsScope share(each);
    const FileGuard guard(files);
    const InterruptionScope scope(token);
    const HeartbeatScope heartbeats(listener);
    for (std::size_t index = next++; index < count; index = next++) {
      try {
        throw_if_interrupted();
        work(index);
      } catch (...) {
        errors[index] = std::current_exception();
        next = count;
      }
    }
  };
  {
    std::vector<std::jthread> helpers(width - 1);
    std::ranges::generate(helpers, [&] { return std::jthread(take_turns); });
    take_turns();
  }
  for (const std::exception_ptr& error : errors) {
    if (error) {
      std::rethrow_exception(error);
    }
  }
}

}  // namespace hopcast
