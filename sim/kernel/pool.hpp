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

#include "sim/kernel/per_partition.hpp"

namespace hopcast {

/// Asks for huge pages where whole ones fit. It is only advice: a refusal costs speed.
void prefer_huge_pages(void* memory, std::size_t size);

/// Recycled memory for one simulation's small objects. All of it is freed with the pool.
///
/// Each partition has free lists of its own. One that frees more than it takes hands the surplus to the
/// others, in batches.
class Pool {
 public:
  static constexpr std::size_t alignment = 16;

  Pool();
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  /// Lets so many partitions use the pool at once.
  void divide(int partitions);

  [[gnu::always_inline]] void* allocate(std::size_t size) { return take(size_class(size)); }
  /// Memory for a T, which `recycle` takes back.
  template <class T>
  [[gnu::always_inline]] void* allocate() {
    return take(class_of<T>());
  }

  [[gnu::always_inline]] void deallocate(void* memory, std::size_t size) { give(memory, size_class(size)); }

  /// The most bytes that it has had in use at once, roughly.
  std::size_t size() const;
  /// The bytes at hand for objects of `smallest` to `largest` bytes, which have been in use and are free
  /// again.
  std::size_t recycled(std::size_t smallest, std::size_t largest) const;

  /// The pool runs no destructors, so it takes only types that need none.
  template <class T>
    requires std::is_trivially_destructible_v<T>
  [[gnu::always_inline]] T& make(const T& value) {
    return *new (allocate<T>()) T(value);
  }

  template <class T>
  [[gnu::always_inline]] void recycle(T& object) {
    give(&object, class_of<T>());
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
  struct FreeList {
    FreeSlot* first = nullptr;
    std::size_t length = 0;
  };
  struct Store;

  static constexpr std::size_t batch = 512;
  // Classes rise in steps of `alignment` up to `largest_small`, and double from there.
  static constexpr std::size_t small_classes = 256;
  static constexpr std::size_t largest_small = small_classes * alignment;

  static constexpr std::size_t size_class(std::size_t size) {
    return size <= largest_small ? (size + alignment - 1) / alignment
                                 : small_classes + 64 - __builtin_clzll((size - 1) / largest_small);
  }
  static constexpr std::size_t class_size(std::size_t index) {
    if (index == 0) {
      return cache_line;
    }
    return index <= small_classes ? index * alignment : largest_small << (index - small_classes);
  }

  /// Class 0 is for objects that declare that they are freed in another partition. Mixed with the rest, they
  /// would soon scatter every partition's objects over all pages.
  template <class T>
  static constexpr std::size_t class_of() {
    return requires { requires T::changes_partition && sizeof(T) <= cache_line; } ? 0 : size_class(sizeof(T));
  }

  struct alignas(cache_line) Arena {
    std::array<FreeList, small_classes + 64> free{};
    std::byte* unused = nullptr;
    std::size_t unused_size = 0;
  };

  [[gnu::always_inline]] Arena& arena() { return arenas_ == nullptr ? own_ : arenas_[current_partition]; }
  [[gnu::always_inline]] void* take(std::size_t index) {
    FreeList& list = arena().free[index];
    if (list.first == nullptr) {
      return allocate_anew(index);
    }
    ASAN_UNPOISON_MEMORY_REGION(list.first, class_size(index));
    __builtin_prefetch(list.first->next);
    --list.length;
    return std::exchange(list.first, list.first->next);
  }
  [[gnu::always_inline]] void give(void* memory, std::size_t index) {
    FreeList& list = arena().free[index];
    if (list.length == batch) [[unlikely]] {
      set_aside(index);
    }
    ++list.length;
    list.first = new (memory) FreeSlot{list.first};
    ASAN_POISON_MEMORY_REGION(memory, class_size(index));
  }
  void* allocate_anew(std::size_t index);
  void set_aside(std::size_t index);
  void* carve(std::size_t size);

  Arena* arenas_ = nullptr;  // null unless it is divided
  std::unique_ptr<Store> store_;
  Arena own_;
};

}  // namespace hopcast
