#pragma once

#include "protocols/nccl/kernel.hpp"

namespace hopcast {

/// A lane works through its share of each rank's block in loops of one chunk. Where there are many, one
/// simulated loop stands for several; see NcclStep.
class NcclLoops {
 public:
  /// `longest` is the lane's share of the longest block, and `steps` the number of steps in a loop.
  NcclLoops(const NcclKernel::Work& work, Bytes longest, int steps)
      : element_(work.lane().element),
        all_(std::max<std::int64_t>(longest.in_whole(work.chunk()), 1)),
        simulated_(work.lane().devices->settings().exact
                       ? all_
                       : std::min<std::int64_t>(all_, least_steps / steps + 1)) {}

  std::int64_t count() const { return simulated_; }
  std::int64_t chunks_in(std::int64_t loop) const { return first(loop + 1) - first(loop); }
  Slice of(const Slice& block, std::int64_t loop) const {
    return parts_of(block, first(loop), first(loop + 1), all_, element_);
  }

 private:
  /// The last step does not overlap another, so it must be a small part of the whole.
  static constexpr int least_steps = 64;

  std::int64_t first(std::int64_t loop) const { return all_ * loop / simulated_; }

  Bytes element_;
  std::int64_t all_;
  std::int64_t simulated_;
};

}  // namespace hopcast
