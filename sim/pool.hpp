#pragma once

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#elif !defined(ASAN_POISON_MEMORY_REGION)
#define ASAN_POISON_MEMORY_REGION(address, size) static_cast<void>(size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) static_cast<void>(size)
#endif

#include <array>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

namespace hopcast {

/// Recycled memory for one simulation's small objects. All of it is freed with the pool.
class Pool {
 public:
  static constexpr std::size_t alignment = 16;

  void* allocate(std::size_t size) {
    const std::size_t index = size_class(size);
    if (free_[index] == nullptr) {
      return carve(class_size(index));
    }
    ASAN_UNPOISON_MEMORY_REGION(free_[index], class_size(index));
    return std::exchange(free_[index], free_[index]->next);
  }

  void deallocate(void* memory, std::size_t size) {
    const std::size_t index = size_class(size);
    free_[index] = new (memory) FreeSlot{free_[index]};
    ASAN_POISON_MEMORY_REGION(memory, class_size(index));
  }

  /// The pool runs no destructors, so it takes only types that need none.
  template <class T>
    requires std::is_trivially_destructible_v<T>
  T& make(const T& value) {
    return *new (allocate(sizeof(T))) T(value);
  }

  template <class T>
  void recycle(T& object) {
    deallocate(&object, sizeof(T));
  }

 private:
  struct FreeSlot {
    FreeSlot* next;
  };
  struct SlabDeleter {
    std::size_t size;
    void operator()(std::byte* slab) const;
  };

  // Classes rise in steps of `alignment` up to `largest_small`, and double from there.
  static constexpr std::size_t small_classes = 256;
  static constexpr std::size_t largest_small = small_classes * alignment;

  static constexpr std::size_t size_class(std::size_t size) {
    return size <= largest_small ? (size + alignment - 1) / alignment
                                 : small_classes + 64 - __builtin_clzll((size - 1) / largest_small);
  }
  static constexpr std::size_t class_size(std::size_t index) {
    return index <= small_classes ? index * alignment : largest_small << (index - small_classes);
  }

  void* carve(std::size_t size) {
    if (size > unused_size_) [[unlikely]] {
      grow(size);
    }
    unused_size_ -= size;
    return std::exchange(unused_, unused_ + size);
  }
  void grow(std::size_t needed);

  std::array<FreeSlot*, small_classes + 64> free_{};
  std::vector<std::unique_ptr<std::byte, SlabDeleter>> slabs_;
  std::byte* unused_ = nullptr;
  std::size_t unused_size_ = 0;
};

}  // namespace hopcast
