#pragma once

#include <vector>

#include "sim/kernel/simulator.hpp"

namespace hopcast {

/// A resource whose time is divided equally among the jobs that are in it (processor sharing).
class SharedServer {
 public:
  /// Starts a job that would take `alone` by itself. The server must not move while it has jobs.
  void serve(Simulator& simulator, Time alone, Action done);

 private:
  struct Job {
    /// The value of `served_` at which it ends.
    double end;
    std::uint64_t sequence;
    Action done;

    bool operator>(const Job& other) const {
      return end != other.end ? end > other.end : sequence > other.sequence;
    }
  };

  void update(Time now);
  void plan(Simulator& simulator);
  void set_alarm(Simulator& simulator);
  void wake(Simulator& simulator);

  /// How long a job that had always run would have had the server to itself.
  double served_ = 0;
  Time updated_;
  /// When the first job ends, and the time of the event that will look at that, which may be earlier.
  Time next_end_;
  Time alarm_ = Time::max();
  std::uint64_t started_ = 0;
  std::vector<Job> jobs_;  // a heap
};

}  // namespace hopcast
