#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "sim/action.hpp"
#include "sim/pool.hpp"
#include "sim/quantities.hpp"

namespace hopcast {

/// Actions in order of time, and in order of insertion among equal times.
///
/// A radix heap in base 64. An event is filed under the highest digit in which its time differs from now, and
/// moves down as the clock comes closer, so its cost does not depend on how many others wait. A bucket whose
/// events share one time, as in any regular pattern, becomes due without being copied.
class EventQueue {
 public:
  explicit EventQueue(Pool& pool) : pool_(pool) {}

  /// The time of the event taken last.
  Time now() const { return Time(now_); }
  bool empty() const { return due_.first == nullptr && occupied_levels_ == 0; }

  /// `time` must not be before now.
  void push(Time time, Action action) { file({time.count(), action}); }

  /// Takes the next event and moves the clock to it. The queue must not be empty.
  Action pop() {
    if (due_.first == nullptr) {
      advance();
    }
    Block* block = due_.first;
    if (taken_ + lookahead < block->size) {
      block->events[taken_ + lookahead].action.prefetch();
    }
    const Action action = block->events[taken_].action;
    if (++taken_ == block->size) {
      due_.first = block->next;
      taken_ = 0;
      pool_.recycle(*block);
    }
    return action;
  }

 private:
  static constexpr int digit_bits = 6;
  static constexpr int slots = 1 << digit_bits;
  static constexpr int levels = 11;
  static constexpr std::size_t lookahead = 6;

  struct Event {
    std::int64_t time;
    Action action;
  };
  struct Block {
    Block* next = nullptr;
    std::size_t size = 0;
    std::array<Event, 63> events;
  };
  struct Bucket {
    Block* first = nullptr;
    Block* last = nullptr;
    std::int64_t earliest = 0;
    std::int64_t latest = 0;
  };

  void file(const Event& event) {
    if (event.time == now_) {
      append(due_, event);
      return;
    }
    const int level = (63 - std::countl_zero(static_cast<std::uint64_t>(event.time ^ now_))) / digit_bits;
    const auto slot = static_cast<int>(event.time >> (level * digit_bits)) & (slots - 1);
    Bucket& bucket = buckets_[level][slot];
    if (bucket.first == nullptr) {
      occupied_levels_ |= 1U << level;
      occupied_slots_[level] |= std::uint64_t{1} << slot;
      bucket.earliest = bucket.latest = event.time;
    } else {
      bucket.earliest = event.time < bucket.earliest ? event.time : bucket.earliest;
      bucket.latest = event.time > bucket.latest ? event.time : bucket.latest;
    }
    append(bucket, event);
  }

  void append(Bucket& bucket, const Event& event) {
    if (bucket.first == nullptr || bucket.last->size == bucket.last->events.size()) {
      auto* block = new (pool_.allocate(sizeof(Block))) Block;
      (bucket.first == nullptr ? bucket.first : bucket.last->next) = block;
      bucket.last = block;
    }
    bucket.last->events[bucket.last->size++] = event;
  }

  void advance();

  Pool& pool_;
  std::int64_t now_ = 0;
  Bucket due_;
  std::size_t taken_ = 0;  // from the first due block
  std::uint32_t occupied_levels_ = 0;
  std::array<std::uint64_t, levels> occupied_slots_{};
  std::array<std::array<Bucket, slots>, levels> buckets_{};
};

}  // namespace hopcast
