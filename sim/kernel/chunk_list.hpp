#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include "sim/kernel/pool.hpp"

namespace hopcast {

/// A list that only grows, in chunks from a pool. The chunks grow too, so that a lone item takes little room
/// and a crowd has few of them. Their sizes are the same for all items, so lists of one kind reuse the memory
/// of another's.
template <class Item>
class ChunkList {
 public:
  std::size_t size() const { return size_; }

  /// Room for one more item, which the caller must construct.
  [[gnu::always_inline]] void* append(Pool& pool) {
    if (end_ == limit_) [[unlikely]] {
      grow(pool);
    }
    ++size_;
    return end_++;
  }

  void for_each(const auto& visit) const {
    for (Chunk* chunk = first_; chunk != nullptr; chunk = chunk->next) {
      __builtin_prefetch(chunk->next);
      for (const Item& item : std::span(chunk->items(), chunk == last_ ? end_ : chunk->limit())) {
        visit(item);
      }
    }
  }

  /// Gives its memory back.
  void clear(Pool& pool) {
    while (first_ != nullptr) {
      Chunk* chunk = std::exchange(first_, first_->next);
      pool.deallocate(chunk, chunk->bytes);
    }
    *this = {};
  }

 private:
  /// Its items follow it in memory.
  struct Chunk {
    Chunk* next;
    std::size_t bytes;

    Item* items() { return reinterpret_cast<Item*>(this + 1); }
    std::size_t capacity() const { return (bytes - sizeof(Chunk)) / sizeof(Item); }
    Item* limit() { return items() + capacity(); }
  };

  [[gnu::noinline]] void grow(Pool& pool) {
    constexpr std::size_t smallest = 128;
    constexpr std::size_t largest = 4096;
    static_assert(sizeof(Chunk) + sizeof(Item) <= smallest);
    const std::size_t bytes = last_ == nullptr ? smallest : std::min(8 * last_->bytes, largest);
    auto* chunk = new (pool.allocate(bytes)) Chunk{nullptr, bytes};
    (last_ == nullptr ? first_ : last_->next) = chunk;
    last_ = chunk;
    end_ = chunk->items();
    limit_ = chunk->limit();
  }

  Item* end_ = nullptr;
  Item* limit_ = nullptr;
  std::size_t size_ = 0;
  Chunk* first_ = nullptr;
  Chunk* last_ = nullptr;
};

}  // namespace hopcast
