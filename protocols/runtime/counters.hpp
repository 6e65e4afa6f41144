#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "models/machine/machine.hpp"
#include "sim/kernel/per_partition.hpp"

namespace hopcast {

/// The protocols' own traffic, for the ranks of the timed job.
struct ProtocolCounters {
  int timed_ranks;
  std::int64_t control_messages = 0;
  std::int64_t wasted_rtrs = 0;
  /// In a divided simulation each partition counts its own control messages, until `gather`.
  std::optional<PerPartition<std::int64_t>> by_partition;

  void count_control(RankId sender) {
    (by_partition ? by_partition->local() : control_messages) += sender < timed_ranks ? 1 : 0;
  }
  void gather() {
    if (const auto parts = std::exchange(by_partition, std::nullopt)) {
      parts->for_each([this](std::int64_t count) { control_messages += count; });
    }
  }
  void count_wasted_rtr(RankId receiver) { wasted_rtrs += receiver < timed_ranks ? 1 : 0; }
};

}  // namespace hopcast
