// Parallel aggregated trees (Jeaugey, 2025): each rank's block goes down, or comes up, a binomial tree of its
// own. The edges of all trees that have one length share messages, as far as a slot holds them. The longest
// edges carry the fewest blocks. Unlike NCCL, we finish one length before the next.

#include <bit>

#include "protocols/nccl/loops.hpp"

namespace hopcast {
namespace {

/// One GPU's steps in one loop.
class PatLoop {
 public:
  /// `own` is the lane's share of the rank's block, and `all` has every rank's block.
  PatLoop(const NcclKernel::Work& work, const NcclLoops& loops, std::int64_t loop, const Slice& own,
          const Slice& all)
      : work_(work),
        loops_(loops),
        loop_(loop),
        all_(all),
        mine_(loops.of(own, loop)),
        ranks_(work.topology().ranks()),
        gathers_(work.call().operation == Collective::allgather) {
    const Bytes in_slot = traits_of(work.lane().protocol).slot * work.lane().channels * chunks();
    in_message_ = static_cast<int>(
        std::clamp<std::int64_t>(in_slot.count() / std::max<std::int64_t>(mine_.size.count(), 1), 1, ranks_));
  }

  Task run(ThreadBlock& block) const {
    if (gathers_) {
      co_await block.run({.source = mine_, .result = piece_at(0), .size = mine_.size, .chunks = chunks()});
    }
    const auto lengths = static_cast<int>(std::bit_width(static_cast<unsigned>(ranks_ - 1)));
    for (int turn = 0; turn < lengths; ++turn) {
      const int length = 1 << (gathers_ ? lengths - 1 - turn : turn);
      co_await exchange(block, length);
    }
    if (!gathers_) {
      co_await block.run({.source = piece_at(0), .result = mine_, .size = mine_.size, .chunks = chunks()});
    }
  }

 private:
  std::int64_t chunks() const { return loops_.chunks_in(loop_); }
  int rank_at(std::int64_t offset) const {
    return static_cast<int>(((work_.rank() + offset) % ranks_ + ranks_) % ranks_);
  }
  Slice piece_at(std::int64_t offset) const {
    return loops_.of(work_.share_of(work_.call().blocks.of(all_, rank_at(offset))), loop_);
  }
  int blocks_over(int length) const { return (ranks_ - 1 - length) / (2 * length) + 1; }

  /// The `index`-th message of the blocks of the ranks that lie `behind` + 2k × `length` back, as a step's
  /// source.
  NcclStep message(int length, int index, int behind) const {
    const int count = std::min(in_message_, blocks_over(length) - index * in_message_);
    return {.source = piece_at(-behind - 2 * std::int64_t{length} * (index * in_message_ + count - 1)),
            .size = mine_.size * count,
            .chunks = chunks(),
            .pieces = count,
            .stride = work_.call().blocks.size(0) * 2 * length,
            .within = all_};
  }

  /// Blocks go on forward by `length`, or come back reduced.
  Task exchange(ThreadBlock& block, int length) const {
    const int forward = gathers_ ? length : -length;
    const std::array to{work_.to(rank_at(forward), NcclKernel::Role::up)};
    const std::array from{work_.from(rank_at(-forward), NcclKernel::Role::up)};
    const int messages = (blocks_over(length) - 1) / in_message_ + 1;
    constexpr int lead = nccl_slots / 2;  // by which the sends are ahead of the receives
    for (int index = 0; index < messages + lead; ++index) {
      if (index < messages) {
        NcclStep step = message(length, index, gathers_ ? 0 : length);
        step.to = to;
        co_await block.run(step);
      }
      if (index >= lead) {
        NcclStep step = message(length, index - lead, gathers_ ? length : 0);
        step.from = from;
        step.result = gathers_ ? std::exchange(step.source, std::nullopt) : step.source;
        co_await block.run(step);
      }
    }
  }

  const NcclKernel::Work& work_;
  const NcclLoops& loops_;
  std::int64_t loop_;
  Slice all_;
  Slice mine_;
  int ranks_;
  bool gathers_;
  /// How many blocks' pieces fit in one.
  int in_message_ = 1;
};

Task run_pat(NcclKernel::Work work) {
  const Call& call = work.call();
  const bool gathers = call.operation == Collective::allgather;
  const Slice own = work.share_of(gathers ? call.in : call.out);
  const NcclLoops loops(work, own.size, work.topology().ranks() - 1);
  const Slice all = gathers ? call.out : work.lane().devices->reserve(call.in.size);
  // NCCL reads each block when it first needs it.
  if (DataObserver* observer = work.lane().devices->services().observer; observer != nullptr && !gathers) {
    observer->moved(work.member(), call.in, work.member(), all);
  }
  ThreadBlock block(work.lane(), work.member());
  for (std::int64_t loop = 0; loop < loops.count(); ++loop) {
    const PatLoop steps(work, loops, loop, own, all);
    co_await steps.run(block);
  }
  co_await block.finish();
}

}  // namespace

void start_pat(const NcclKernel::Work& work) { work.start(run_pat(work)); }

}  // namespace hopcast
