#include "sim/kernel/key_sort.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace hopcast {
namespace {

/// Insertion sorts so many items faster than another pass would.
constexpr std::size_t few_items = 16;
constexpr int most_digit_bits = 12;

void sort_by_insertion(std::span<Keyed> items) {
  for (std::size_t next = 1; next < items.size(); ++next) {
    const Keyed item = items[next];
    std::size_t place = next;
    for (; place > 0 && items[place - 1].key > item.key; --place) {
      items[place] = items[place - 1];
    }
    items[place] = item;
  }
}

}  // namespace

void KeySorter::sort(std::span<Keyed> items) {
  if (std::ranges::is_sorted(items, {}, &Keyed::key)) {
    return;
  }
  if (items.size() > few_items) {
    copy_.resize(std::max(copy_.size(), items.size()));
    distribute(items, 0);
  }
  sort_by_insertion(items);
}

/// Leaves each item among the `few_items` around its place.
void KeySorter::distribute(std::span<Keyed> items, std::size_t depth) {
  std::uint64_t least = items.front().key;
  std::uint64_t most = least;
  for (const Keyed& item : items) {
    least = std::min(least, item.key);
    most = std::max(most, item.key);
  }
  if (least == most) {
    return;
  }
  const int bits = std::min(static_cast<int>(std::bit_width(items.size())) + 1, most_digit_bits);
  const int shift = std::max(static_cast<int>(std::bit_width(most - least)) - bits, 0);
  ends_.resize(std::max(ends_.size(), depth + 1));
  ends_[depth].assign(((most - least) >> shift) + 1, 0);
  const std::span<std::uint32_t> ends = ends_[depth];
  for (const Keyed& item : items) {
    ++ends[(item.key - least) >> shift];
  }
  std::uint32_t start = 0;
  std::uint32_t largest = 0;
  for (std::uint32_t& end : ends) {
    largest = std::max(largest, end);
    start += std::exchange(end, start);
  }
  std::ranges::copy(items, copy_.begin());
  for (const Keyed& item : std::span(copy_).first(items.size())) {
    items[ends[(item.key - least) >> shift]++] = item;
  }
  start = 0;
  for (const std::uint32_t end : largest > few_items ? ends : ends.first(0)) {
    if (end - start > few_items) {
      distribute(items.subspan(start, end - start), depth + 1);
    }
    start = end;
  }
}

}  // namespace hopcast
