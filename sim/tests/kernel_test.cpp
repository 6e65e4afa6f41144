#include <deque>
#include <map>

#include "sim/kernel/simulator.hpp"
#include "sim/tests/property.hpp"
#include "sim/tests/support.hpp"

namespace hopcast {
namespace {

struct Recorder {
  void record(const int& id) { last = id; }
  int last = -1;
};

TEST(EventQueue, AgreesWithAStableSortedMap) {
  check_property([] {
    Pool pool;
    EventQueue queue(pool);
    std::multimap<Time, int> reference;
    std::deque<int> ids;
    Recorder recorder;
    const auto take = [&] {
      queue.pop()();
      RC_ASSERT(queue.now() == reference.begin()->first);
      RC_ASSERT(recorder.last == reference.begin()->second);
      reference.erase(reference.begin());
    };
    for (int step = pick(1, 40); step > 0; --step) {
      const Time time = queue.now() + Time(pick<std::int64_t>(0, 3) << pick(0, 52));
      for (int copies = pick(0, 3) == 0 ? 70 : 1; copies > 0; --copies) {  // 70 fill a block
        ids.push_back(static_cast<int>(ids.size()));
        queue.push(time, Action::of<&Recorder::record>(&recorder, ids.back()));
        reference.emplace(time, ids.back());
      }
      for (int taken = pick(0, 20); taken > 0 && !reference.empty(); --taken) {
        take();
      }
    }
    while (!reference.empty()) {
      take();
    }
    RC_ASSERT(queue.empty());
  });
}

Task nap(Simulator& simulator, Time duration, std::vector<Time>& woken) {
  co_await simulator.sleep(duration);
  woken.push_back(simulator.now());
}

Task two_naps(Simulator& simulator, Time duration, std::vector<Time>& woken) {
  co_await nap(simulator, duration, woken);
  co_await nap(simulator, duration, woken);
}

TEST(Simulator, InterleavesNestedTasks) {
  Simulator simulator;
  std::vector<Time> woken;
  simulator.spawn(two_naps(simulator, seconds(1800), woken));
  simulator.spawn(nap(simulator, seconds(1800) + picoseconds(1), woken));
  simulator.run();
  EXPECT_THAT(woken, ElementsAre(seconds(1800), seconds(1800) + picoseconds(1), seconds(3600)));
  EXPECT_FALSE(simulator.has_unfinished_tasks());
}

Task hold_forever(std::shared_ptr<int> resource) {
  co_await std::suspend_always();
  resource.reset();
}

Task call_hold_forever(std::shared_ptr<int> resource) { co_await hold_forever(std::move(resource)); }

TEST(Simulator, DestroysUnfinishedTasks) {
  const auto resource = std::make_shared<int>();
  {
    Simulator simulator;
    simulator.spawn(call_hold_forever(resource));
    simulator.run();
    EXPECT_TRUE(simulator.has_unfinished_tasks());
    EXPECT_EQ(resource.use_count(), 2);
  }
  EXPECT_EQ(resource.use_count(), 1);
}

TEST(Simulator, AnErrorInATaskEndsTheRun) {
  Simulator simulator;
  std::vector<Time> woken;
  simulator.spawn(two_naps(simulator, Time::max(), woken));
  EXPECT_THAT(refusal([&] { simulator.run(); }), HasSubstr("106 days"));
}

TEST(Simulator, RefusesEventsInThePast) {
  Simulator simulator;
  simulator.after(seconds(1), Action::nothing());
  simulator.run();
  EXPECT_THROW(simulator.at(Time(), Action::nothing()), std::logic_error);
}

TEST(Pool, ReusesMemoryOfAnySize) {
  Pool pool;
  for (const std::size_t size : {1, 16, 17, 4096, 4097, 100'000}) {
    auto* first = static_cast<std::byte*>(pool.allocate(size));
    auto* second = static_cast<std::byte*>(pool.allocate(size));
    EXPECT_GE(static_cast<std::size_t>(std::abs(second - first)), size);
    pool.deallocate(first, size);
    EXPECT_EQ(pool.allocate(size), first);
  }
}

}  // namespace
}  // namespace hopcast
