#include <algorithm>
#include <deque>

#include "protocols/matching/match_queue.hpp"
#include "sim/tests/property.hpp"

namespace hopcast {
namespace {

struct Item {
  Envelope envelope;
  Item* next = nullptr;
};

Envelope random_envelope(RandomStream& random, bool wildcards) {
  return {static_cast<std::uint32_t>(random.below(2)),
          wildcards && random.below(4) == 0 ? any_source : random.below(6),
          wildcards && random.below(4) == 0 ? any_tag : static_cast<Tag>(random.below(6))};
}

/// MPI's rule, read literally: the first in order that matches.
template <Holds Side>
void agrees_with_a_linear_search() {
  RandomStream random(pick(0, 1 << 30));
  MatchQueue<Item, Side> queue;
  std::deque<Item> items;
  std::vector<Item*> reference;
  for (int step = 0; step < 900; ++step) {
    const bool filling = step / 150 % 2 == 0;  // so that the index is built, emptied and built again
    if (random.below(10) < (filling ? 7 : 1)) {
      reference.push_back(&items.emplace_back(Item{random_envelope(random, Side == Holds::receives)}));
      queue.add(items.back());
      continue;
    }
    const Envelope wanted = random_envelope(random, Side == Holds::messages);
    const auto first = std::ranges::find_if(reference, [&](const Item* item) {
      return Side == Holds::receives ? matches(item->envelope, wanted) : matches(wanted, item->envelope);
    });
    const Item* expected = first == reference.end() ? nullptr : *first;
    RC_ASSERT(queue.take(wanted) == expected);
    std::erase(reference, expected);
  }
}

TEST(MatchQueue, PostedReceivesMatchInOrder) { check_property(agrees_with_a_linear_search<Holds::receives>); }

TEST(MatchQueue, UnexpectedMessagesMatchInOrder) {
  check_property(agrees_with_a_linear_search<Holds::messages>);
}

}  // namespace
}  // namespace hopcast
