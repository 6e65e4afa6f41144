#pragma once

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "models/node/memory_system.hpp"
#include "models/observers/observers.hpp"
#include "sim/kernel/fifo.hpp"

namespace hopcast {

struct CoreId {
  RankId rank;
  int index = 0;
};

struct Work {
  /// The time that the work takes on an undisturbed core, with the memory to itself.
  Time duration;
  /// The bytes that the work reads and writes.
  Bytes touched;
  /// The bytes written to or read from a buffer that another core uses, which no core's own cache can keep.
  Bytes passing;
  Cause cause = Cause::overhead;
};

/// The ranks' cores. Each does one piece of work at a time, in the order asked. Work that misses the cache
/// ends when both the core and the memory are done with it.
class Cores {
 public:
  /// Stragglers are drawn from the first `job_ranks`.
  Cores(Simulator& simulator, const Machine& machine, MemorySystem& memory, int job_ranks,
        Observers* observers = nullptr);

  [[gnu::always_inline]] void run(CoreId core, const Work& work, Action done) {
    if (is_recorded_ || memory_.is_limited(core.rank) || paces_.find(core.rank) != nullptr) {
      accept(core, work, done);
    } else {
      occupy(core, work.duration, done);
    }
  }

  /// All that the rank asks of its cores and its memory from now on is this many times as much.
  void set_pace(RankId rank, double factor) { paces_[rank].factor = factor; }

  bool is_busy(CoreId core) const { return free_at_[index_of(core)] > simulator_.now(); }

  /// Counts each rank's busy time from now on.
  void measure();
  const std::vector<Time>& busy() const { return busy_; }

 private:
  /// A core's `free_at_` while it waits for the memory system, which has yet to decide when it ends.
  static constexpr Time streaming = Time::max();

  struct Pace {
    double factor = 1;
  };
  struct Job {
    CoreId core;
    Time duration;
    Bytes traffic;
    Action done;
    Cause cause;
    Time asked;
    /// The critical path of the event that asked for the job; null unless that is tracked.
    CriticalPathTracker::Chain* chain;
    Time start;
    Time end;
    Job* next = nullptr;
  };

  std::size_t index_of(CoreId core) const { return core.rank * per_rank_ + core.index; }
  [[gnu::always_inline]] void occupy(CoreId core, Time duration, Action done) {
    Time& free_at = free_at_[index_of(core)];
    const Time start = std::max(free_at, simulator_.now());
    free_at = is_quiet_ ? start + duration : end_with_noise(core, start, duration);
    simulator_.at(free_at, done);
  }
  void accept(CoreId core, const Work& work, Action done);
  Time end_with_noise(CoreId core, Time start, Time duration);
  void submit(Job& job);
  void notify_observers(Job& job);
  void begin_stream(Job& job);
  void end_stream(Job& job);
  void finish(Job& job);

  Simulator& simulator_;
  MemorySystem& memory_;
  Observers* observers_;  // null if there are none
  const Noise& noise_;
  std::size_t per_rank_;
  bool is_recorded_;
  bool is_quiet_;
  std::vector<Time> free_at_;
  LazyArray<Fifo<Job>> waiting_;  // for each core, behind a stream
  LazyArray<Pace> paces_;
  std::vector<Detours> detours_;
  std::vector<bool> straggles_;
  std::vector<Time> busy_;
  std::unordered_map<std::size_t, CriticalPathTracker::Chain> chains_;  // at the end of each core's last job
};

}  // namespace hopcast
