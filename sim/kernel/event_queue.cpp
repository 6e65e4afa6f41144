#include "sim/kernel/event_queue.hpp"

#include <span>

namespace hopcast {

void EventQueue::add_block(Bucket& bucket) {
  if (bucket.first == nullptr && &bucket != &due_) {
    const auto index = static_cast<std::size_t>(&bucket - buckets_.data());
    occupied_levels_ |= 1U << (index / slots);
    occupied_slots_[index / slots] |= std::uint64_t{1} << (index % slots);
  }
  auto* block = new (pool_.allocate(sizeof(Block))) Block;
  (bucket.first == nullptr ? bucket.first : bucket.last->next) = block;
  bucket.last = block;
  bucket.end = block->events.begin();
  bucket.limit = block->events.end();
}

void EventQueue::take_block() {
  if (taking_.first != nullptr) {
    pool_.recycle(*std::exchange(taking_.first, taking_.first->next));
  }
  if (taking_.first == nullptr) {
    if (due_.first == nullptr) {
      advance();
    }
    taking_ = std::exchange(due_, {});
  }
  next_ = taking_.first->events.begin();
  stop_ = taking_.end_of(*taking_.first);
  const Block* following = taking_.first->next;
  following_ = following == nullptr || following == taking_.last ? nullptr : following->events.data();
  for (int index = 0; following_ != nullptr && index <= lookahead; ++index) {
    __builtin_prefetch(&following_[index]);
  }
}

void EventQueue::advance() {
  const int level = std::countr_zero(occupied_levels_);
  std::uint64_t& occupied = occupied_slots_[level];
  const Bucket bucket = std::exchange(buckets_[level * slots + std::countr_zero(occupied)], {});
  occupied &= occupied - 1;
  if (occupied == 0) {
    occupied_levels_ &= occupied_levels_ - 1;
  }

  last_time_ = now_ = bucket.earliest;
  last_bucket_ = &due_;
  if (bucket.latest == now_) {
    due_ = bucket;
    return;
  }
  for (Block* block = bucket.first; block != nullptr;) {
    for (const Event& event : std::span(block->events.begin(), bucket.end_of(*block))) {
      // With noise few events share a time, so `pop` finds none to look ahead to. A short bucket's are next.
      if (bucket.first == bucket.last) {
        event.action.prefetch();
      }
      file(event.time, event.action);
    }
    pool_.recycle(*std::exchange(block, block->next));
  }
}

}  // namespace hopcast
