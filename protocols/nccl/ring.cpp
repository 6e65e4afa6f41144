// Each channel is a ring that passes through all GPUs of a node before it crosses to the next.

#include "protocols/nccl/loops.hpp"

namespace hopcast {
namespace {

/// A GPU's place in its lane's ring.
struct RingPlace {
  explicit RingPlace(const NcclKernel::Work& work)
      : ring(work.topology().ring(work.lane().path)), index(ring.index_of[work.rank()]) {}

  /// The rank so many places back.
  int behind(int places) const {
    const auto count = static_cast<int>(ring.ranks.size());
    return ring.ranks[(index + 2 * count - places) % count];
  }

  const NcclTopology::Ring& ring;
  int index;
};

/// A broadcast or a reduce is a pipeline that starts or ends at the root.
void start_line(const NcclKernel::Work& work) {
  const RingPlace place(work);
  const Call& call = work.call();
  const bool is_bcast = call.operation == Collective::bcast;
  const bool is_root = work.rank() == call.root;
  const NcclPipeline pipeline = work.pipeline();
  NcclStage stage;
  if (is_bcast ? !is_root : place.behind(1) != call.root) {
    stage.from = {work.from(place.behind(1), NcclKernel::Role::up)};
  }
  if (is_bcast ? place.behind(-1) != call.root : !is_root) {
    stage.to = {work.to(place.behind(-1), NcclKernel::Role::up)};
  }
  if (is_bcast) {
    (is_root ? stage.source : stage.result) = work.share_of(call.out);
  } else {
    stage.source = work.share_of(call.in);
    stage.result = is_root ? std::optional(work.share_of(call.out)) : std::nullopt;
  }
  work.start(pipeline, std::move(stage));
}

/// A reduce-scatter, an allgather, or one after the other. In each step a rank passes on what it has just
/// received.
Task go_round(NcclKernel::Work work) {
  const RingPlace place(work);
  const Call& call = work.call();
  const int ranks = work.topology().ranks();
  const bool reduces = call.operation != Collective::allgather;
  const bool is_allreduce = call.operation == Collective::allreduce;
  const int last = is_allreduce ? 2 * (ranks - 1) : ranks - 1;
  const Bytes element = work.lane().element;
  // The lane's share of a rank's block in a buffer that has them all.
  const auto block_of = [&, in_lane = Blocks::even(work.share_of(call.in).size, ranks, element)](
                            const Slice& buffer, int rank) {
    return is_allreduce ? in_lane.of(work.share_of(buffer), rank)
                        : work.share_of(call.blocks.of(buffer, rank));
  };
  const Slice& whole = reduces ? call.in : call.out;
  const NcclLoops loops(work, block_of(whole, 0).size, last);
  // Simple sends a chunk in two slices, each of two slots, unless it is short.
  const bool is_simple = work.lane().protocol == NcclProtocol::simple;
  const int slices = is_simple && block_of(whole, 0).size > kibibytes(32) * work.lane().channels ? 2 : 1;
  work.lane().window = is_simple ? nccl_slots / 2 : nccl_slots;

  const std::array previous{work.from(place.behind(1), NcclKernel::Role::up)};
  const std::array next{work.to(place.behind(-1), NcclKernel::Role::up)};
  ThreadBlock block(work.lane(), work.member());
  for (std::int64_t loop = 0; loop < loops.count(); ++loop) {
    for (int turn = 0; turn <= last; ++turn) {
      const int owner = place.behind(reduces ? turn + 1 : turn);
      const bool has_source = reduces ? turn < ranks : turn == 0;
      const bool has_result = !reduces || turn >= ranks - 1;
      const Slice of_owner = loops.of(block_of(whole, owner), loop);
      for (int slice = 0; slice < slices; ++slice) {
        const Slice data = slices == 1 ? of_owner : parts_of(of_owner, slice, slice + 1, slices, element);
        // The same bytes in another buffer, which has all blocks or only the owner's.
        const auto in = [&](const Slice& buffer) {
          const bool has_all = is_allreduce || &buffer == &whole;
          return buffer.sub(data.offset - whole.offset - (has_all ? Bytes() : call.blocks.offset(owner)),
                            data.size);
        };
        co_await block.run({.from = std::span(previous).first(turn > 0 ? 1 : 0),
                            .source = has_source ? std::optional(in(call.in)) : std::nullopt,
                            .result = has_result ? std::optional(in(call.out)) : std::nullopt,
                            .to = std::span(next).first(turn < last ? 1 : 0),
                            .size = data.size,
                            .chunks = loops.chunks_in(loop)});
      }
    }
  }
  co_await block.finish();
}

}  // namespace

void start_ring(const NcclKernel::Work& work) {
  has_root(work.call().operation) ? start_line(work) : work.start(go_round(work));
}

}  // namespace hopcast
