#pragma once

#include <algorithm>
#include <vector>

#include "models/machine.hpp"
#include "sim/simulator.hpp"

namespace hopcast {

struct CoreId {
  RankId rank;
  int index = 0;
};

/// The ranks' cores. Each does one piece of work at a time, in the order asked.
class Cores {
 public:
  Cores(Simulator& simulator, const Machine& machine)
      : simulator_(simulator),
        per_rank_(machine.cores_per_rank),
        free_at_(static_cast<std::size_t>(machine.ranks()) * per_rank_) {}

  void run(CoreId core, Time duration, Action done) {
    Time& free_at = free_at_[core.rank * per_rank_ + core.index];
    free_at = std::max(free_at, simulator_.now()) + duration;
    simulator_.at(free_at, done);
  }

 private:
  Simulator& simulator_;
  std::size_t per_rank_;
  std::vector<Time> free_at_;
};

}  // namespace hopcast
