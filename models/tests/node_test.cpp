#include "models/machine/hardware.hpp"
#include "models/tests/support.hpp"

namespace hopcast {
namespace {

/// When each piece of work ends, if all are asked for at time zero.
std::vector<Time> ends(const Machine& machine, const std::vector<std::pair<RankId, Work>>& jobs) {
  struct Clock {
    Simulator simulator;
    void note(Time& time) const { time = simulator.now(); }
  } clock;
  Hardware hardware(clock.simulator, machine, machine.ranks());
  std::vector<Time> times(jobs.size());
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    hardware.cores.run({jobs[i].first}, jobs[i].second, Action::of<&Clock::note>(&clock, times[i]));
  }
  clock.simulator.run();
  return times;
}

/// Two ranks on each of two sockets, whose memory moves a byte a nanosecond.
Machine two_sockets() {
  Machine machine = loggp_machine(1);
  machine.ranks_per_node = 4;
  machine.node.sockets = 2;
  machine.node.memory_bandwidth = Rate::from_picoseconds_per_byte(1000);
  return machine;
}

constexpr Work streams(int bytes) { return {Time(), Bytes(bytes)}; }

TEST(Memory, IsSharedEquallyWithinASocket) {
  EXPECT_THAT(ends(two_sockets(), {{0, streams(100)}, {1, streams(300)}, {2, streams(300)}}),
              ElementsAre(nanoseconds(200), nanoseconds(400), nanoseconds(300)));
}

TEST(Memory, WorkEndsWhenCoreAndMemoryAreBothDoneAndHoldsUpTheNext) {
  EXPECT_THAT(ends(two_sockets(), {{0, {nanoseconds(500), Bytes(100)}}, {0, {o, Bytes(300)}}, {0, {o}}}),
              ElementsAre(nanoseconds(500), nanoseconds(800), nanoseconds(800) + o));
}

TEST(Memory, OnlyWhatOutgrowsARanksShareOfTheCacheUsesIt) {
  Machine machine = two_sockets();
  machine.node.cache = Bytes(2000);
  EXPECT_THAT(ends(machine, {{0, streams(1000)}, {2, streams(1500)}}), ElementsAre(Time(), nanoseconds(750)));
  EXPECT_THAT(ends(machine, {{0, streams(3000)}}), ElementsAre(nanoseconds(3000)));
}

TEST(Noise, JitterTakesItsShareOfLongWork) {
  Machine machine = loggp_machine(2);
  machine.noise.jitter = {.interval = microseconds(100), .duration = microseconds(25)};
  const std::vector<Time> times = ends(machine, {{0, {seconds(1)}}, {1, {seconds(1)}}});
  EXPECT_NEAR(times[0].seconds(), 1.25, 0.01);  // 10,000 detours, give or take 100
  EXPECT_NE(times[0], times[1]);
  const std::vector<std::pair<RankId, Work>> pieces(1000, {0, {microseconds(1000)}});
  EXPECT_NEAR(ends(machine, pieces).back().seconds(), 1.25, 0.01);
}

TEST(Noise, JitterStrikesAnIdleCoreToo) {
  // A fifth of all instants lie within a detour, and have half of it to go.
  const Jitter jitter{.interval = microseconds(100), .duration = microseconds(25)};
  Detours detours(jitter, RandomStream(1));
  Time delay;
  for (int i = 0; i < 20'000; ++i) {
    const Time start = microseconds(i % 2 == 0 ? 0 : 500) + i / 2 * microseconds(10'000);
    delay += detours.finish(jitter, start, Time(1)) - start;
  }
  EXPECT_NEAR(delay.microseconds() / 20'000, 2.5, 0.15);
}

TEST(Noise, StragglersAreSlow) {
  Machine machine = loggp_machine(3);
  machine.noise.stragglers = {.count = 2, .slowdown = 3};
  EXPECT_THAT(ends(machine, {{0, {o}}, {1, {o}}, {2, {o}}}), testing::UnorderedElementsAre(o, 3 * o, 3 * o));
}

}  // namespace
}  // namespace hopcast
