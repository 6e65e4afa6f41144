#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

namespace hopcast {

/// Threads for many short rounds of tasks. They start when first needed, spin briefly between rounds, and
/// then sleep.
class ThreadTeam {
 public:
  /// The calling thread counts as one of `threads`.
  explicit ThreadTeam(int threads) : threads_(threads) {}
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;
  ~ThreadTeam();

  /// Calls `work`, which must not throw, with each index below `count`. The calling thread takes index 0, and
  /// all the others too unless the round `is_shared`.
  void run(std::size_t count, const std::function<void(std::size_t)>& work, bool is_shared = true);

 private:
  void help();
  void take_tasks(bool from_end);

  int threads_;
  const std::function<void(std::size_t)>* work_ = nullptr;
  /// The tasks that nobody has begun: the first in the low half, and the end in the high half.
  std::atomic<std::uint64_t> open_ = 0;
  std::atomic<std::uint32_t> unfinished_ = 0;
  std::atomic<std::uint32_t> round_ = 0;
  std::atomic<bool> is_over_ = false;
  std::vector<std::jthread> helpers_;
};

}  // namespace hopcast
