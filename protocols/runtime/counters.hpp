#pragma once

#include <cstdint>

#include "models/machine/machine.hpp"

namespace hopcast {

/// The protocols' own traffic, for the ranks of the timed job.
struct ProtocolCounters {
  int timed_ranks;
  std::int64_t control_messages = 0;
  std::int64_t wasted_rtrs = 0;

  void count_control(RankId sender) { control_messages += sender < timed_ranks ? 1 : 0; }
  void count_wasted_rtr(RankId receiver) { wasted_rtrs += receiver < timed_ranks ? 1 : 0; }
};

}  // namespace hopcast
