#include "sim/event_queue.hpp"

#include <span>

namespace hopcast {

void EventQueue::advance() {
  const int level = std::countr_zero(occupied_levels_);
  std::uint64_t& occupied = occupied_slots_[level];
  const Bucket bucket = std::exchange(buckets_[level][std::countr_zero(occupied)], {});
  occupied &= occupied - 1;
  if (occupied == 0) {
    occupied_levels_ &= occupied_levels_ - 1;
  }

  now_ = bucket.earliest;
  if (bucket.latest == now_) {
    due_ = bucket;
    return;
  }
  // With noise, few events share a time, so `pop` finds none to look ahead to. Those of a short bucket are
  // next.
  if (bucket.first == bucket.last) {
    for (const Event& event : std::span(bucket.first->events).first(bucket.first->size)) {
      event.action.prefetch();
    }
  }
  for (Block* block = bucket.first; block != nullptr;) {
    for (const Event& event : std::span(block->events).first(block->size)) {
      file(event);
    }
    pool_.recycle(*std::exchange(block, block->next));
  }
}

}  // namespace hopcast
