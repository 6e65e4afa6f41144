#include "models/node/noise.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace hopcast {

Time Detours::draw_interval(const Jitter& jitter) { return jitter.interval.scaled(random_.exponential(1)); }

/// As if the process had always run, so `now` may fall within a detour.
void Detours::restart(const Jitter& jitter, Time now) {
  const bool within = random_.uniform() < jitter.duration / (jitter.duration + jitter.interval);
  next_ = within ? now - jitter.duration.scaled(random_.uniform()) : now + draw_interval(jitter);
}

Time Detours::finish_after_detours(const Jitter& jitter, Time start, Time work) {
  constexpr double many_detours = 1000;
  constexpr int forgotten_after = 16;  // periods; a long wait need not draw every detour in it
  if ((start - next_) / forgotten_after > jitter.interval + jitter.duration) {
    restart(jitter, start);
  }
  Time now = start;
  if (const double detours = work / jitter.interval; detours > many_detours) {
    // Their count is Poisson, and by now as good as normal. Twelve uniform draws have a variance of one.
    double normal = -6;
    for (int draw = 0; draw < 12; ++draw) {
      normal += random_.uniform();
    }
    now += std::exchange(work, {}) + jitter.duration.scaled(detours + normal * std::sqrt(detours));
    next_ = now + draw_interval(jitter);
  }
  while (next_ < now + work) {
    work -= std::max(next_ - now, Time());
    now = std::max(now, next_ + jitter.duration);
    next_ += jitter.duration + draw_interval(jitter);
  }
  return now + work;
}

}  // namespace hopcast
