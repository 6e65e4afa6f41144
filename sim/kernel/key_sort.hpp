#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace hopcast {

struct Keyed {
  std::uint64_t key;
  const void* item;
};

/// A stable radix sort, from the highest digit in which the keys differ. It makes about as many buckets as
/// there are items, so one pass nearly sorts evenly spread keys. Boost's spreadsort is neither stable nor
/// fast on a few hundred items.
class KeySorter {
 public:
  void sort(std::span<Keyed> items);

 private:
  void distribute(std::span<Keyed> items, std::size_t depth);

  std::vector<Keyed> copy_;
  std::vector<std::vector<std::uint32_t>> ends_;  // of the buckets, at each depth
};

}  // namespace hopcast
