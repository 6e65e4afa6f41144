#pragma once

#include <atomic>
#include <cstddef>
#include <mutex>
#include <vector>

namespace hopcast {

/// An entry for each rank or node, for a feature that many runs never use. It takes its memory when an entry
/// is first asked for, by whichever partition.
template <class T>
class LazyArray {
 public:
  explicit LazyArray(std::size_t size) : size_(size) {}

  T& operator[](std::size_t index) {
    if (first_.load(std::memory_order_acquire) == nullptr) [[unlikely]] {
      make();
    }
    return first_.load(std::memory_order_relaxed)[index];
  }
  /// The entry, or null if none has been asked for.
  T* find(std::size_t index) const {
    T* first = first_.load(std::memory_order_acquire);
    return first == nullptr ? nullptr : first + index;
  }

 private:
  [[gnu::noinline]] void make() {
    const std::scoped_lock lock(mutex_);
    entries_.resize(size_);
    first_.store(entries_.data(), std::memory_order_release);
  }

  std::atomic<T*> first_ = nullptr;
  std::size_t size_;
  std::vector<T> entries_;
  std::mutex mutex_;
};

}  // namespace hopcast
