// Parallel aggregated trees (Jeaugey, 2025): each rank's block goes down, or comes up, a binomial tree of its
// own. The edges of all trees that have one length share messages, as far as a slot holds them. The longest
// edges carry the fewest blocks. Unlike NCCL, we finish one length before the next.

#include <bit>

#include "protocols/nccl/loops.hpp"

namespace hopcast {
namespace {

Task run_pat(NcclKernel::Work work) {
  const Call& call = work.call();
  const int ranks = work.topology().ranks();
  const bool gathers = call.operation == Collective::allgather;
  const auto rank_at = [&](std::int64_t offset) {
    return static_cast<int>(((work.rank() + offset) % ranks + ranks) % ranks);
  };
  const auto lengths = static_cast<int>(std::bit_width(static_cast<unsigned>(ranks - 1)));
  const Slice own = work.share_of(gathers ? call.in : call.out);
  const NcclLoops loops(work, own.size, ranks - 1);
  const Slice all = gathers ? call.out : work.lane().devices->reserve(call.in.size);
  if (DataObserver* observer = work.lane().devices->services().observer; observer != nullptr && !gathers) {
    observer->moved(work.member(), call.in, work.member(),
                    all);  // NCCL reads each block when it first needs it
  }

  ThreadBlock block(work.lane(), work.member());
  for (std::int64_t loop = 0; loop < loops.count(); ++loop) {
    const Slice mine = loops.of(own, loop);
    const std::int64_t chunks = loops.chunks_in(loop);
    const auto piece_of = [&](int rank) { return loops.of(work.share_of(call.blocks.of(all, rank)), loop); };
    const Bytes in_slot = traits_of(work.lane().protocol).slot * work.lane().channels * chunks;
    const auto in_message = static_cast<int>(
        std::clamp<std::int64_t>(in_slot.count() / std::max<std::int64_t>(mine.size.count(), 1), 1, ranks));
    if (gathers) {
      co_await block.run(
          {.source = mine, .result = piece_of(work.rank()), .size = mine.size, .chunks = chunks});
    }
    for (int turn = 0; turn < lengths; ++turn) {
      // The blocks of the ranks that lie 2k × length behind go on forward, or come back reduced.
      const int length = 1 << (gathers ? lengths - 1 - turn : turn);
      const int blocks = (ranks - 1 - length) / (2 * length) + 1;
      const std::array to{work.to(rank_at(gathers ? length : -length), NcclKernel::Role::up)};
      const std::array from{work.from(rank_at(gathers ? -length : length), NcclKernel::Role::up)};
      const auto message = [&](int index, int behind) {
        const int count = std::min(in_message, blocks - index * in_message);
        const Slice first =
            piece_of(rank_at(-behind - 2 * std::int64_t{length} * (index * in_message + count - 1)));
        return std::pair(first, NcclStep{.size = mine.size * count,
                                         .chunks = chunks,
                                         .pieces = count,
                                         .stride = call.blocks.size(0) * 2 * length,
                                         .within = all});
      };
      const int messages = (blocks - 1) / in_message + 1;
      constexpr int lead = nccl_slots / 2;  // by which the sends are ahead of the receives
      for (int index = 0; index < messages + lead; ++index) {
        if (index < messages) {
          auto [data, step] = message(index, gathers ? 0 : length);
          step.source = data;
          step.to = to;
          co_await block.run(step);
        }
        if (index >= lead) {
          auto [data, step] = message(index - lead, gathers ? length : 0);
          step.from = from;
          step.source = gathers ? std::nullopt : std::optional(data);
          step.result = data;
          co_await block.run(step);
        }
      }
    }
    if (!gathers) {
      co_await block.run(
          {.source = piece_of(work.rank()), .result = mine, .size = mine.size, .chunks = chunks});
    }
  }
  co_await block.finish();
}

}  // namespace

void start_pat(const NcclKernel::Work& work) { work.start(run_pat(work)); }

}  // namespace hopcast
