// The cost of one operation against the number of others that wait. Flat rows mean constant time.

#include <benchmark/benchmark.h>

#include <vector>

#include "protocols/matching/match_queue.hpp"
#include "sim/kernel/event_queue.hpp"
#include "sim/kernel/random.hpp"

namespace hopcast {
namespace {

void hold_an_event(benchmark::State& state) {
  Pool pool;
  EventQueue queue(pool);
  RandomStream random(1);
  const auto schedule = [&] { queue.push(queue.now() + Time(random.below(2'000'000)), Action::nothing()); };
  for (std::int64_t i = 0; i < state.range(); ++i) {
    schedule();
  }
  while (state.KeepRunning()) {
    queue.pop()();
    schedule();
  }
}

struct Item {
  Envelope envelope;
  Item* next = nullptr;
};

template <Holds Side>
void match_at_random(benchmark::State& state) {
  std::vector<Item> items(state.range());
  MatchQueue<Item, Side> queue;
  for (Tag tag = 0; Item & item : items) {
    item.envelope = {0, Side == Holds::receives && tag % 2 == 0 ? any_source : 0, tag};
    queue.add(item);
    ++tag;
  }
  RandomStream random(1);
  while (state.KeepRunning()) {
    const auto tag = static_cast<Tag>(random.below(static_cast<int>(items.size())));
    if (Item* item = queue.take({0, Side == Holds::messages && tag % 2 == 0 ? any_source : 0, tag})) {
      queue.add(*item);
    }
  }
}

// NOLINTBEGIN: the registration macros are Google Benchmark's
BENCHMARK(hold_an_event)->RangeMultiplier(16)->Range(256, 1 << 20);
BENCHMARK(match_at_random<Holds::receives>)->RangeMultiplier(8)->Range(64, 32768);
BENCHMARK(match_at_random<Holds::messages>)->RangeMultiplier(8)->Range(64, 32768);
// NOLINTEND

}  // namespace
}  // namespace hopcast
