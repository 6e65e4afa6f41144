#include "sim/kernel/pool.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <mutex>

namespace hopcast {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;
/// What an arena takes from a slab at once.
constexpr std::size_t largest_piece = std::size_t{64} << 10;

struct SlabDeleter {
  std::size_t size;
  void operator()(std::byte* slab) const {
    ASAN_UNPOISON_MEMORY_REGION(slab, size);
    std::free(slab);
  }
};

}  // namespace

void prefer_huge_pages(void* memory, std::size_t size) {
  if (std::align(huge_page, huge_page, memory, size) != nullptr) {
    madvise(memory, size / huge_page * huge_page, MADV_HUGEPAGE);
  }
}

/// What the arenas share.
struct Pool::Store {
  std::mutex mutex;
  std::vector<Arena> arenas;
  std::vector<std::unique_ptr<std::byte, SlabDeleter>> slabs;
  std::span<std::byte> unused;
  std::size_t given = 0;
  /// Free lists of `batch` slots, by size class.
  std::vector<std::vector<FreeSlot*>> batches;
  std::array<std::atomic<bool>, small_classes + 64> has_batch{};

  std::span<std::byte> take(std::size_t needed) {
    // Slabs double, so that a small run starts at once and a large one gets huge pages.
    constexpr std::size_t first_slab = std::size_t{32} << 10;
    if (needed > unused.size()) {
      const std::size_t size =
          std::max(std::bit_ceil(needed), first_slab << std::min<std::size_t>(slabs.size(), 10));
      slabs.emplace_back(
          static_cast<std::byte*>(std::aligned_alloc(size >= huge_page ? huge_page : cache_line, size)),
          SlabDeleter{size});
      if (!slabs.back()) {
        throw std::bad_alloc();
      }
      unused = {slabs.back().get(), size};
      prefer_huge_pages(unused.data(), size);
    }
    const std::size_t in_lines = (needed + cache_line - 1) / cache_line * cache_line;
    const std::span<std::byte> piece =
        unused.first(std::min(std::max(in_lines, largest_piece), unused.size()));
    unused = unused.subspan(piece.size());
    given += piece.size();
    return piece;
  }
};

Pool::Pool() : store_(std::make_unique<Store>()) {}

Pool::~Pool() = default;

void Pool::divide(int partitions) {
  store_->arenas.resize(partitions);
  arenas_ = store_->arenas.data();
}

std::size_t Pool::size() const {
  const std::scoped_lock lock(store_->mutex);
  return store_->given - own_.unused_size;
}

std::size_t Pool::recycled(std::size_t smallest, std::size_t largest) const {
  std::size_t bytes = 0;
  for (std::size_t index = size_class(smallest); index <= size_class(largest); ++index) {
    bytes += own_.free[index].length * class_size(index);
  }
  return bytes;
}

void* Pool::allocate_anew(std::size_t index) {
  if (store_->has_batch[index].load(std::memory_order_relaxed)) {
    const std::scoped_lock lock(store_->mutex);
    if (std::vector<FreeSlot*>& batches = store_->batches[index]; !batches.empty()) {
      arena().free[index] = {batches.back(), batch};
      batches.pop_back();
      store_->has_batch[index].store(!batches.empty(), std::memory_order_relaxed);
      return take(index);
    }
  }
  return carve(class_size(index));
}

void Pool::set_aside(std::size_t index) {
  const std::scoped_lock lock(store_->mutex);
  store_->batches.resize(std::max(store_->batches.size(), index + 1));
  store_->batches[index].push_back(std::exchange(arena().free[index], {}).first);
  store_->has_batch[index].store(true, std::memory_order_relaxed);
}

void* Pool::carve(std::size_t size) {
  Arena& own = arena();
  // What fills whole cache lines begins at one. A piece ends at one too.
  const std::size_t gap = size % cache_line == 0 ? own.unused_size % cache_line : 0;
  own.unused += gap;
  own.unused_size -= gap;
  if (size > own.unused_size) [[unlikely]] {
    const std::scoped_lock lock(store_->mutex);
    const std::span<std::byte> piece = store_->take(size);
    own.unused = piece.data();
    own.unused_size = piece.size();
  }
  own.unused_size -= size;
  return std::exchange(own.unused, own.unused + size);
}

}  // namespace hopcast
