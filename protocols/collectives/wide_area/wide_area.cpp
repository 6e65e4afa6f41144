#include "protocols/collectives/catalogue.hpp"
#include "protocols/collectives/wide_area/stages.hpp"
#include "protocols/runtime/limits.hpp"
#include "protocols/runtime/world.hpp"

namespace hopcast {
namespace {

/// Cuts a call into segments. Where a buffer has a block for each rank, a segment has a part of each, and is
/// packed.
class Segmenter {
 public:
  Segmenter(const Communicator& comm, const Call& call)
      : comm_(comm),
        call_(call),
        whole_(has_blocks() ? call.blocks.size(0) : call.total()),
        segments_(whole_, call.tuning.segment, call.element) {}

  std::int64_t count() const { return segments_.count(); }

  CallSegment operator[](std::int64_t index) const {
    if (count() == 1) {
      return {call_};
    }
    const Slice segment = segments_.of(input(whole_), index);
    const auto part = [&](const Slice& buffer, int packed) {
      return is_packed(buffer) ? call_.scratch(packed, Bytes())
                                     .sub(segment.offset * comm_.size(), segment.size * comm_.size())
                               : segments_.of(buffer, index);
    };
    const Blocks blocks = has_blocks() ? Blocks::equal(segment.size, comm_.size()) : Blocks();
    return {call_.step(call_.operation, part(call_.in, 0), part(call_.out, 1), blocks, call_.root), index,
            segment.offset, segment.size, relaying_pays()};
  }

  CoreWork pack(const CallSegment& segment) const { return copy(segment, call_.in, segment.call.in, true); }
  CoreWork unpack(const CallSegment& segment) const {
    return copy(segment, call_.out, segment.call.out, false);
  }

 private:
  /// Relaying saves at least a third of the time on the wire, and costs a second latency.
  bool relaying_pays() const {
    const Machine& machine = comm_.world().machine();
    const Group& leaders = comm_.hierarchy(Division::sites).leaders->group;
    const WideLink& link = machine.wide_link(machine.site_of(leaders[0]), machine.site_of(leaders[1]));
    return leaders.size() > 2 && link.bandwidth.time_for(whole_) / 3 > link.latency;
  }
  bool has_blocks() const { return call_.blocks.count() > 0; }
  bool is_packed(const Slice& buffer) const { return count() > 1 && buffer.size > whole_; }

  CoreWork copy(const CallSegment& segment, const Slice& buffer, const Slice& packed, bool packs) const {
    if (!is_packed(buffer)) {
      return {};
    }
    return comm_.copy_pieces(packed.size, [&](const auto& move) {
      for (int rank = 0; rank < comm_.size(); ++rank) {
        const Slice part = segments_.of(call_.blocks.of(buffer, rank), segment.index);
        const Slice slot = segment.call.blocks.of(packed, rank);
        packs ? move(part, slot) : move(slot, part);
      }
    });
  }

  const Communicator& comm_;
  const Call& call_;
  Bytes whole_;
  Segments segments_;
};

}  // namespace

Task Sites::inside(Call step) const {
  const bool by_nodes = part.hierarchy().has_two_levels() && !has_variable_counts(step.operation);
  step.root = own_coordinator();
  return perform(
      part, step,
      by_nodes ? AlgorithmRequest{.algorithm = &find_algorithm(step.operation, "node-aware"), .yields = true}
               : AlgorithmRequest());
}

Task bcast_inside(Communicator comm, CallSegment segment) {
  return Sites(comm, segment.call).inside(segment.call.step(Collective::bcast, {}, segment.call.out));
}

// The steps within a site follow one another, while all the segments cross the wide area beside them.
Task wide_area(Communicator comm, Call call) {
  const bool reduces = is_reduction(call.operation) || call.operation == Collective::barrier;
  const Stages stages = reduces ? reducing_stages(call.operation) : moving_stages(call.operation);
  const Segmenter segments(comm, call);
  check_in_flight(segments.count() * comm.size());
  std::vector<Request> crossing(segments.count());
  for (std::int64_t index = 0; index < segments.count(); ++index) {
    const CallSegment segment = segments[index];
    co_await segments.pack(segment);
    if (stages.before != nullptr) {
      co_await stages.before(comm, segment);
    }
    crossing[index] = comm.start(stages.across(comm, segment));
  }
  for (std::int64_t index = 0; index < segments.count(); ++index) {
    const CallSegment segment = segments[index];
    co_await comm.wait(crossing[index]);
    if (stages.after != nullptr) {
      co_await stages.after(comm, segment);
    }
    co_await segments.unpack(segment);
  }
}

}  // namespace hopcast
