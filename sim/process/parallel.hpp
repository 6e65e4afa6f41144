#pragma once

#include <cstddef>
#include <functional>
#include <optional>

namespace hopcast {

/// The number of cores that this process may use, which a batch system may have limited.
int available_cores();

/// The threads that one simulation may use.
struct SimulationThreads {
  int count = 1;
  /// The user chose the count. Otherwise simulations that run at once share it.
  bool is_chosen = false;
};

/// While it lives, it sets the threads of this thread's simulations, and of those that it starts through
/// `in_parallel`. Without a scope, a simulation has one thread.
class ThreadsScope {
 public:
  explicit ThreadsScope(SimulationThreads threads);
  /// Without a count, simulations use the cores that are idle.
  explicit ThreadsScope(std::optional<int> count)
      : ThreadsScope(SimulationThreads{count.value_or(available_cores()), count.has_value()}) {}
  ThreadsScope(const ThreadsScope&) = delete;
  ThreadsScope& operator=(const ThreadsScope&) = delete;
  ~ThreadsScope();

  static SimulationThreads threads();

 private:
  SimulationThreads outer_;
};

inline int simulation_threads() { return ThreadsScope::threads().count; }

/// Calls `work` with each index below `count`, on up to `threads` threads. If calls throw, it starts no more
/// and rethrows the error of the lowest index, whatever the number of threads.
void in_parallel(std::size_t count, int threads, const std::function<void(std::size_t)>& work);

}  // namespace hopcast
