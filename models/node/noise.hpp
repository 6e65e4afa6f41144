#pragma once

#include <optional>
#include <vector>

#include "sim/kernel/random.hpp"
#include "sim/units/quantities.hpp"

namespace hopcast {

/// The operating system takes each core for `duration`, at random times.
struct Jitter {
  Time interval;  ///< The mean from one detour's end to the next one's start
  Time duration;
};

struct Stragglers {
  int count = 1;
  double slowdown = 2;
};

struct Noise {
  std::optional<Jitter> jitter;
  std::optional<Stragglers> stragglers;
  /// Each rank starts at a time drawn evenly from zero to this.
  Time skew;
};

/// One core's detours (Hoefler, Schneider and Lumsdaine, 2010), which come whether it works or waits.
class Detours {
 public:
  Detours(const Jitter& jitter, RandomStream random) : random_(random) { restart(jitter, Time()); }

  /// The end of `work` that is ready at `start`. No call may start before the previous one ended.
  Time finish(const Jitter& jitter, Time start, Time work) {
    return start + work <= next_ ? start + work : finish_after_detours(jitter, start, work);
  }

 private:
  Time finish_after_detours(const Jitter& jitter, Time start, Time work);
  void restart(const Jitter& jitter, Time now);
  Time draw_interval(const Jitter& jitter);

  RandomStream random_;
  Time next_;  // the start of the first detour that may not have ended
};

}  // namespace hopcast
