#pragma once

#include "protocols/nccl/thread_block.hpp"

namespace hopcast {

/// Of `parts` equal parts of a slice, those from `first` up to but not including `end`, in whole elements.
inline Slice parts_of(const Slice& whole, std::int64_t first, std::int64_t end, std::int64_t parts,
                      Bytes element) {
  const std::int64_t elements = whole.size.count() / element.count();
  const auto start_of = [&](std::int64_t part) {
    return element * (elements / parts * part + elements % parts * part / parts);
  };
  return whole.sub(start_of(first), start_of(end) - start_of(first));
}

/// The steps in which a lane's data passes through a pipeline. If it has many chunks, those between the first
/// and the last go in a few long steps; see NcclStep.
class NcclPipeline {
 public:
  /// `chunk` is that of all the lane's channels together.
  NcclPipeline(const NcclLane& lane, Bytes size, Bytes chunk, int long_steps)
      : element_(lane.element),
        size_(size),
        chunk_(lane.element * std::max<std::int64_t>(chunk.count() / lane.element.count(), 1)),
        chunks_(std::max<std::int64_t>(size.in_whole(chunk_), 1)),
        steps_(lane.devices->settings().exact || chunks_ <= nccl_slots
                   ? chunks_
                   : std::min<std::int64_t>(chunks_, long_steps + 2)),
        // The checker follows the data, so under it no step runs ahead of its own.
        runs_ahead_(steps_ < chunks_ && lane.devices->services().observer == nullptr) {}

  Bytes element() const { return element_; }
  std::int64_t steps() const { return steps_; }
  /// How many steps fill a connection's buffer. A pipeline needs two.
  int window() const {
    return static_cast<int>(std::max<std::int64_t>((nccl_slots * steps_ - 1) / chunks_ + 1, 2));
  }

  /// Where a step's data starts.
  Bytes offset(std::int64_t step) const { return std::min(chunk_ * first_chunk(step), size_); }
  Slice of(const Slice& buffer, std::int64_t step) const {
    return buffer.sub(offset(step), offset(step + 1) - offset(step));
  }
  /// A step without its connections and buffers.
  NcclStep step(std::int64_t index) const {
    return {.size = offset(index + 1) - offset(index),
            .chunks = first_chunk(index + 1) - first_chunk(index),
            .runs_ahead = runs_ahead_ && index > 0 && index + 1 < steps_};
  }

 private:
  std::int64_t first_chunk(std::int64_t step) const {
    if (steps_ == chunks_ || step == 0) {
      return step;
    }
    return step == steps_ ? chunks_ : 1 + (chunks_ - 2) * (step - 1) / (steps_ - 2);
  }

  Bytes element_;
  Bytes size_;
  Bytes chunk_;
  std::int64_t chunks_;
  std::int64_t steps_;
  bool runs_ahead_;
};

/// One block's part in a pipeline: the same primitive for each step. The slices cover all steps.
struct NcclStage {
  NcclConnections from;
  std::optional<Slice> source;
  std::optional<Slice> result;
  NcclConnections to;
  double share = 1;
  bool is_split = false;
  /// A head has only one of the parts into which each step is split.
  int part = 0;
  int parts = 1;

  NcclStep step(const NcclPipeline& pipeline, std::int64_t index) const;
};

Task run_stage(const NcclLane& lane, RankId rank, NcclPipeline pipeline, NcclStage stage);

}  // namespace hopcast
