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
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace hopcast {

constexpr std::size_t cache_line = 64;

/// Asks for huge pages where whole ones fit. It is only advice: a refusal costs speed.
void prefer_huge_pages(void* memory, std::size_t size);

/// Recycled memory for one simulation's small objects. All of it is freed with the pool.
class Pool {
 public:
  static constexpr std::size_t alignment = 16;

  [[gnu::always_inline]] void* allocate(std::size_t size) {
    const std::size_t index = size_class(size);
    if (free_[index] == nullptr) {
      return carve(class_size(index));
    }
    ASAN_UNPOISON_MEMORY_REGION(free_[index], class_size(index));
    __builtin_prefetch(free_[index]->next);
    return std::exchange(free_[index], free_[index]->next);
  }

  [[gnu::always_inline]] void deallocate(void* memory, std::size_t size) {
    const std::size_t index = size_class(size);
    free_[index] = new (memory) FreeSlot{free_[index]};
    ASAN_POISON_MEMORY_REGION(memory, class_size(index));
  }

  /// The pool runs no destructors, so it takes only types that need none.
  template <class T>
    requires std::is_trivially_destructible_v<T>
  [[gnu::always_inline]] T& make(const T& value) {
    return *new (allocate(sizeof(T))) T(value);
  }

  template <class T>
  [[gnu::always_inline]] void recycle(T& object) {
    deallocate(&object, sizeof(T));
  }

  /// Copies `items` into memory that lasts as long as the pool.
  template <class T>
    requires std::is_trivially_destructible_v<T>
  std::span<T> keep(const std::vector<T>& items) {
    auto* first = static_cast<T*>(carve((items.size() * sizeof(T) + alignment - 1) / alignment * alignment));
    return {first, std::uninitialized_copy(items.begin(), items.end(), first)};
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
    // What fills whole cache lines begins at one. A slab ends at one too.
    const std::size_t gap = size % cache_line == 0 ? unused_size_ % cache_line : 0;
    unused_ += gap;
    unused_size_ -= gap;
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
