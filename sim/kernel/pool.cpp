#include "sim/kernel/pool.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdlib>

namespace hopcast {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

}  // namespace

void prefer_huge_pages(void* memory, std::size_t size) {
  if (std::align(huge_page, huge_page, memory, size) != nullptr) {
    madvise(memory, size / huge_page * huge_page, MADV_HUGEPAGE);
  }
}

void Pool::SlabDeleter::operator()(std::byte* slab) const {
  ASAN_UNPOISON_MEMORY_REGION(slab, size);
  std::free(slab);
}

void Pool::grow(std::size_t needed) {
  // Slabs double, so that a small run starts at once and a large one gets huge pages.
  constexpr std::size_t first_slab = std::size_t{32} << 10;
  const std::size_t size =
      std::max(std::bit_ceil(needed), first_slab << std::min<std::size_t>(slabs_.size(), 10));
  slabs_.emplace_back(
      static_cast<std::byte*>(std::aligned_alloc(size >= huge_page ? huge_page : cache_line, size)),
      SlabDeleter{size});
  if (!slabs_.back()) {
    throw std::bad_alloc();
  }
  unused_ = slabs_.back().get();
  unused_size_ = size;
  prefer_huge_pages(unused_, size);
}

}  // namespace hopcast
