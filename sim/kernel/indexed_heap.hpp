#pragma once

#include <cstdint>
#include <vector>

namespace hopcast {

/// A binary heap with the least key on top. Each item's member `place` holds its index, so that any item can
/// be removed or given a new key in logarithmic time, without an allocation for each. It owns no item.
template <class Item>
class IndexedHeap {
 public:
  struct Entry {
    double key;
    Item* item;
  };

  bool empty() const { return entries_.empty(); }
  std::size_t size() const { return entries_.size(); }
  const Entry& top() const { return entries_.front(); }
  /// All entries, in no useful order.
  const std::vector<Entry>& entries() const { return entries_; }

  void push(Item& item, double key) {
    entries_.emplace_back();
    sift(entries_.size() - 1, {key, &item});
  }
  void update(Item& item, double key) { sift(item.place, {key, &item}); }
  void remove(const Item& item) {
    const Entry last = entries_.back();
    entries_.pop_back();
    if (last.item != &item) {
      sift(item.place, last);
    }
  }

 private:
  /// Moves the hole at `place` to where `entry` belongs, and fills it.
  void sift(std::size_t place, Entry entry) {
    while (place > 0 && entry.key < entries_[(place - 1) / 2].key) {
      put(place, entries_[(place - 1) / 2]);
      place = (place - 1) / 2;
    }
    for (std::size_t child = 2 * place + 1; child < entries_.size(); child = 2 * place + 1) {
      child += child + 1 < entries_.size() && entries_[child + 1].key < entries_[child].key ? 1 : 0;
      if (entries_[child].key >= entry.key) {
        break;
      }
      put(place, entries_[child]);
      place = child;
    }
    put(place, entry);
  }
  void put(std::size_t place, Entry entry) {
    entries_[place] = entry;
    entry.item->place = static_cast<std::uint32_t>(place);
  }

  std::vector<Entry> entries_;
};

}  // namespace hopcast
