#include "sim/kernel/indexed_heap.hpp"

#include <map>

#include "sim/tests/property.hpp"

namespace hopcast {
namespace {

TEST(IndexedHeap, KeepsTheLeastKeyOnTopThroughAnyChanges) {
  check_property([] {
    struct Item {
      std::uint32_t place = 0;
    };
    std::array<Item, 16> items;
    IndexedHeap<Item> heap;
    std::map<Item*, double> keys;
    for (int step = 0; step < 64; ++step) {
      Item& item = items.at(pick(0, 15));
      const double key = pick(0, 20);
      if (!keys.contains(&item)) {
        heap.push(item, keys[&item] = key);
      } else if (keys.size() > 1 && pick(0, 1) == 0) {
        heap.remove(item);
        keys.erase(&item);
      } else {
        heap.update(item, keys[&item] = key);
      }
      RC_ASSERT(heap.size() == keys.size() && keys.at(heap.top().item) == heap.top().key);
      for (const auto& [each, own] : keys) {
        RC_ASSERT(heap.entries()[each->place].key == own && own >= heap.top().key);
      }
    }
  });
}

}  // namespace
}  // namespace hopcast
