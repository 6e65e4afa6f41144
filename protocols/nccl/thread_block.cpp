#include "protocols/nccl/thread_block.hpp"

#include "protocols/collectives/blocks.hpp"

namespace hopcast {

ThreadBlock::ThreadBlock(const NcclLane& lane, RankId rank, double share)
    : lane_(lane),
      rank_(rank),
      rate_(lane.devices->links().gpu_of(rank).block_rate.scaled(share * lane.channels *
                                                                 traits_of(lane.protocol).block_speed)) {}

std::optional<Time> ThreadBlock::earliest_start() {
  Time start = free_at_;
  for (NcclConnection* connection : step_.from) {
    const std::optional<Time> arrival = connection->has_data(step_.runs_ahead, *this);
    if (!arrival) {
      return std::nullopt;
    }
    start = std::max(start, *arrival);
  }
  for (NcclConnection* connection : step_.to) {
    // A long step would otherwise put more than a buffer on its way to a receiver that is not there.
    const std::optional<Time> room = connection->has_room(needs_receivers_ || step_.chunks > 1, *this);
    if (!room) {
      return std::nullopt;
    }
    start = std::max(start, *room);
  }
  return start;
}

bool ThreadBlock::try_to_start() {
  const std::optional<Time> time = earliest_start();
  if (time && *time <= lane_.devices->simulator().now()) {
    start();
    return true;
  }
  if (time) {
    lane_.devices->at(*time, Action::of<&ThreadBlock::start_and_resume>(this), work_, Cause::latency);
  }
  return false;
}

void ThreadBlock::wake(const Causes& known) {
  if (const std::optional<Time> time = earliest_start()) {
    lane_.devices->at(*time, Action::of<&ThreadBlock::start_and_resume>(this), known,
                      *time == free_at_ ? Cause::bandwidth : Cause::latency);
  }
}

void ThreadBlock::start_and_resume() {
  start();
  task_.resume();
}

Bytes ThreadBlock::part_for(std::size_t index, std::size_t count) const {
  return step_.is_split
             ? Blocks::even(step_.size, static_cast<int>(count), lane_.element).size(static_cast<int>(index))
             : step_.size;
}

/// Returns when the step's loads and stores have crossed the GPUs' links.
Time ThreadBlock::cross_links() const {
  using Kind = NcclConnection::Kind;
  const GpuLinks& links = lane_.devices->links();
  const auto in_switch = [&] { return step_.size.scaled(1 / links.gpu_of(rank_).multicast_efficiency); };
  Time end;
  const auto carry = [&](GpuLinks::Id link) { end = std::max(end, lane_.carry(link, in_switch())); };
  for (const NcclConnection* connection : step_.from) {
    if (connection->kind() == Kind::pulled) {
      carry(links.to_switch(connection->from()));
      if (connection->from() == rank_) {  // the sum comes back once
        carry(links.from_switch(rank_));
      }
    }
  }
  for (std::size_t index = 0; const NcclConnection* connection : step_.to) {
    if (connection->kind() == Kind::multicast) {
      carry(links.from_switch(connection->to()));
      if (connection->to() == rank_) {  // the data goes up once
        carry(links.to_switch(rank_));
      }
    } else if (connection->kind() != Kind::pulled) {
      end = std::max(end, connection->store(
                              part_for(index, step_.to.size()).scaled(traits_of(lane_.protocol).expansion)));
    }
    ++index;
  }
  return end;
}

void ThreadBlock::start() {
  if (DataObserver* observer = lane_.devices->services().observer; observer != nullptr && step_.is_checked)
      [[unlikely]] {
    show_checker(*observer);
  }
  const Time now = lane_.devices->simulator().now();
  const Time fence = step_.to.empty() ? Time() : lane_.costs().step;
  const Time fences = fence * step_.chunks;
  const Time copied = now + rate_.time_for(step_.size);
  const Time crossed = cross_links();
  if (step_.runs_ahead) {
    // Chunks go no faster than a window of them in each round trip, in which both blocks handle one.
    const Time on_chunk = (copied + fences - now) / step_.chunks;
    free_at_ = std::max(copied + fences, crossed + fence);
    for (const NcclConnection* connection : step_.to) {
      free_at_ =
          std::max(free_at_, now + (connection->round_trip() + on_chunk * 2) * step_.chunks / nccl_slots);
    }
    first_written_ = now + on_chunk;
  } else {
    first_written_ = free_at_ = std::max(copied, crossed) + fences;
  }
  work_ = only(Cause::bandwidth, free_at_ - now - fences);
  work_[static_cast<std::size_t>(Cause::overhead)] = fences;

  for (NcclConnection* connection : step_.from) {
    connection->receive(step_.runs_ahead, step_.runs_ahead ? now : free_at_);
  }
  for (std::size_t index = 0; NcclConnection * connection : step_.to) {
    connection->send({part_for(index++, step_.to.size()), step_.chunks, first_written_, free_at_,
                      step_.runs_ahead ? 1 : step_.chunks, work_});
  }
}

/// Does the step on symbolic data, by way of the threads' registers.
void ThreadBlock::show_checker(DataObserver& observer) const {
  const Slice held = lane_.devices->reserve(step_.size);
  const auto part_of_held = [&](std::size_t index, std::size_t count) {
    return step_.is_split ? Blocks::even(step_.size, static_cast<int>(count), lane_.element)
                                .of(held, static_cast<int>(index))
                          : held;
  };
  const auto for_each_piece = [&](const Slice& first, const auto& visit) {
    for (int piece = 0; piece < step_.pieces; ++piece) {
      Slice own = first.sub(step_.stride * piece, first.size);
      own.offset -= piece > 0 && own.offset >= step_.within.end() ? step_.within.size : Bytes();
      visit(own, step_.pieces == 1 ? held : held.sub(first.size * piece, first.size));
    }
  };
  const auto take = [&](const Slice& given, const Slice& part, bool is_first) {
    is_first ? observer.moved(rank_, given, rank_, part) : observer.reduced(rank_, part, given, part);
  };
  for (std::size_t index = 0; const NcclConnection* connection : step_.from) {
    take(connection->slot_to_empty(), part_of_held(index, step_.from.size()), index == 0 || step_.is_split);
    ++index;
  }
  if (step_.source) {
    for_each_piece(*step_.source,
                   [&](const Slice& own, const Slice& part) { take(own, part, step_.from.empty()); });
  }
  if (step_.result) {
    for_each_piece(*step_.result,
                   [&](const Slice& own, const Slice& part) { observer.moved(rank_, part, rank_, own); });
  }
  for (std::size_t index = 0; NcclConnection * connection : step_.to) {
    const Slice part = part_of_held(index++, step_.to.size());
    observer.moved(rank_, part, connection->to(), connection->slot_to_fill(part.size));
  }
}

}  // namespace hopcast
