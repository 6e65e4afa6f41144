#pragma once

#include <cstddef>
#include <vector>

namespace hopcast {

constexpr std::size_t cache_line = 64;

/// The partition whose events this thread is running; 0 in a run without partitions.
inline constinit thread_local int current_partition = 0;

/// A value for each partition of a run, such as a counter, so that threads need not share one.
template <class T>
class PerPartition {
 public:
  explicit PerPartition(int partitions = 1, const T& value = T()) : slots_(partitions, Slot{value}) {}

  /// The value of the partition that is running.
  [[gnu::always_inline]] T& local() { return slots_[current_partition].value; }
  void for_each(const auto& visit) const {
    for (const Slot& slot : slots_) {
      visit(slot.value);
    }
  }

 private:
  struct alignas(cache_line) Slot {
    T value;
  };

  std::vector<Slot> slots_;
};

}  // namespace hopcast
