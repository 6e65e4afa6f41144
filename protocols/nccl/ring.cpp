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

/// The data of a reduce-scatter, an allgather, or one after the other. In each turn a rank passes on what it
/// has just received.
class RingTurns {
 public:
  explicit RingTurns(const NcclKernel::Work& work)
      : work_(work),
        call_(work.call()),
        ranks_(work.topology().ranks()),
        reduces_(call_.operation != Collective::allgather),
        is_allreduce_(call_.operation == Collective::allreduce),
        whole_(reduces_ ? call_.in : call_.out),
        in_lane_(Blocks::even(work.share_of(call_.in).size, ranks_, work.lane().element)) {}

  int last() const { return is_allreduce_ ? 2 * (ranks_ - 1) : ranks_ - 1; }
  /// The rank whose block is handled.
  int owner(const RingPlace& place, int turn) const { return place.behind(reduces_ ? turn + 1 : turn); }
  /// The lane's share of a rank's block, in the buffer that has them all.
  Slice block_of(int rank) const {
    return is_allreduce_ ? in_lane_.of(work_.share_of(whole_), rank)
                         : work_.share_of(call_.blocks.of(whole_, rank));
  }

  /// A step for a part of the owner's block, without its connections.
  NcclStep step(int turn, int owner, const Slice& data) const {
    // The same bytes in a buffer that has all blocks, or only the owner's.
    const auto in = [&](const Slice& buffer) {
      const bool has_all = is_allreduce_ || &buffer == &whole_;
      return buffer.sub(data.offset - whole_.offset - (has_all ? Bytes() : call_.blocks.offset(owner)),
                        data.size);
    };
    const bool has_source = reduces_ ? turn < ranks_ : turn == 0;
    const bool has_result = !reduces_ || turn >= ranks_ - 1;
    return {.source = has_source ? std::optional(in(call_.in)) : std::nullopt,
            .result = has_result ? std::optional(in(call_.out)) : std::nullopt,
            .size = data.size};
  }

 private:
  const NcclKernel::Work& work_;
  const Call& call_;
  int ranks_;
  bool reduces_;
  bool is_allreduce_;
  const Slice& whole_;
  Blocks in_lane_;
};

Task go_round(NcclKernel::Work work) {
  const RingPlace place(work);
  const RingTurns turns(work);
  const NcclLoops loops(work, turns.block_of(0).size, turns.last());
  // Simple sends a chunk in two slices, each of two slots, unless it is short.
  const bool is_simple = work.lane().protocol == NcclProtocol::simple;
  const int slices = is_simple && turns.block_of(0).size > kibibytes(32) * work.lane().channels ? 2 : 1;
  work.lane().window = is_simple ? nccl_slots / 2 : nccl_slots;

  const std::array previous{work.from(place.behind(1), NcclKernel::Role::up)};
  const std::array next{work.to(place.behind(-1), NcclKernel::Role::up)};
  ThreadBlock block(work.lane(), work.member());
  for (std::int64_t loop = 0; loop < loops.count(); ++loop) {
    for (int turn = 0; turn <= turns.last(); ++turn) {
      const int owner = turns.owner(place, turn);
      const Slice of_owner = loops.of(turns.block_of(owner), loop);
      for (int slice = 0; slice < slices; ++slice) {
        NcclStep step = turns.step(
            turn, owner,
            slices == 1 ? of_owner : parts_of(of_owner, slice, slice + 1, slices, work.lane().element));
        step.from = std::span(previous).first(turn > 0 ? 1 : 0);
        step.to = std::span(next).first(turn < turns.last() ? 1 : 0);
        step.chunks = loops.chunks_in(loop);
        co_await block.run(step);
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
