#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "sim/kernel/action.hpp"
#include "sim/kernel/pool.hpp"
#include "sim/units/quantities.hpp"

namespace hopcast {

/// Actions in order of time, and in order of insertion among equal times.
///
/// A radix heap in base 64. An event is filed under the highest digit in which its time differs from now, and
/// moves down as the clock comes closer, so its cost does not depend on how many others wait. A bucket whose
/// events share one time, as in any regular pattern, becomes due without being copied.
class EventQueue {
 public:
  explicit EventQueue(Pool& pool) : pool_(pool) {}
  EventQueue(const EventQueue&) = delete;
  EventQueue& operator=(const EventQueue&) = delete;
  ~EventQueue() = default;

  /// The time of the event taken last.
  Time now() const { return Time(now_); }
  bool empty() const {
    return next_ == stop_ && taking_.first == taking_.last && due_.first == nullptr && occupied_levels_ == 0;
  }

  /// The time of the next event. The queue must not be empty.
  Time next_time() const {
    if (next_ != stop_ || taking_.first != taking_.last || due_.first != nullptr) {
      return now();
    }
    const int level = std::countr_zero(occupied_levels_);
    return Time(buckets_[level * slots + std::countr_zero(occupied_slots_[level])].earliest);
  }

  /// `time` must not be before now.
  [[gnu::always_inline]] void push(Time time, Action action) { file(time.count(), action); }

  /// Takes the next event and moves the clock to it. The queue must not be empty.
  [[gnu::always_inline]] Action pop() {
    if (next_ == stop_) [[unlikely]] {
      take_block();
    }
    if (stop_ - next_ > lookahead) {
      next_[lookahead].action.prefetch();
    } else if (following_ != nullptr) {
      following_[lookahead - (stop_ - next_)].action.prefetch();
    }
    return next_++->action;
  }

  /// Prefetches what an event a little ahead points to; see Action::with_prefetch.
  [[gnu::always_inline]] void prefetch_further() const {
    if (stop_ - next_ > lookahead / 2) {
      next_[lookahead / 2].action.prefetch_further();
    } else if (following_ != nullptr) {
      following_[lookahead / 2 - (stop_ - next_)].action.prefetch_further();
    }
  }

 private:
  static constexpr int digit_bits = 6;
  static constexpr int slots = 1 << digit_bits;
  static constexpr int levels = 11;
  static constexpr int lookahead = 24;

  struct Event {
    std::int64_t time;
    Action action;
  };
  struct Block {
    Block* next = nullptr;
    std::array<Event, 63> events;
  };
  /// A list of blocks of events. All but the last are full.
  struct Bucket {
    Event* end = nullptr;
    Event* limit = nullptr;
    std::int64_t earliest = Time::max().count();
    std::int64_t latest = 0;
    Block* first = nullptr;
    Block* last = nullptr;

    Event* end_of(Block& block) const { return &block == last ? end : block.events.end(); }
  };

  [[gnu::always_inline]] Bucket& bucket_for(std::int64_t time) {
    if (time == now_) {
      return due_;
    }
    const unsigned level = (63U - std::countl_zero(static_cast<std::uint64_t>(time ^ now_))) / digit_bits;
    Bucket& bucket = buckets_[level * slots + ((time >> (level * digit_bits)) & (slots - 1))];
    bucket.earliest = std::min(time, bucket.earliest);
    bucket.latest = std::max(time, bucket.latest);
    return bucket;
  }
  [[gnu::always_inline]] void file(std::int64_t time, const Action& action) {
    if (time != last_time_) {
      last_bucket_ = &bucket_for(time);
      last_time_ = time;
    }
    Bucket& bucket = *last_bucket_;
    if (bucket.end == bucket.limit) [[unlikely]] {
      add_block(bucket);
    }
    *bucket.end++ = {time, action};
  }

  void add_block(Bucket& bucket);
  void take_block();
  void advance();

  Pool& pool_;
  std::int64_t now_ = 0;
  // The events of now: what is left of the first block of `taking_`, its other blocks, and then `due_`.
  Event* next_ = nullptr;
  Event* stop_ = nullptr;
  const Event* following_ = nullptr;  // the block behind that one, if it is full
  Bucket taking_;
  Bucket due_;
  // Where the last event was filed. In a regular pattern the next has the same time.
  std::int64_t last_time_ = 0;
  Bucket* last_bucket_ = &due_;
  std::uint32_t occupied_levels_ = 0;
  std::array<std::uint64_t, levels> occupied_slots_{};
  std::array<Bucket, std::size_t{levels} * slots> buckets_{};
};

}  // namespace hopcast
