#include "models/tests/deliveries.hpp"
#include "models/tests/support.hpp"
#include "sim/tests/property.hpp"

namespace hopcast {
namespace {

TEST(Network, UncontendedTimeDoesNotDependOnTheChunk) {
  check_property([] {
    Machine machine = loggp_machine(2);
    machine.chunk = Bytes(pick(1, 1 << 17) >> pick(0, 16)) + Bytes(1);
    machine.loggp.ranges[0].latency = Time(pick(0, 1 << 30) >> pick(0, 30));
    const Bytes size(pick<std::int64_t>(0, 1LL << 34) >> pick(0, 34));
    RC_ASSERT(last_delivery(machine, {{0, 1, size}}) == machine.loggp.ranges[0].latency + streaming(size));
  });
}

TEST(Network, ANicKeepsItsGapInEachDirection) {
  const Bytes size(1001);
  const auto spaced = ElementsAre(L + streaming(size), L + g + 2 * streaming(size));
  EXPECT_THAT(deliveries(loggp_machine(3), {{0, 1, size}, {0, 2, size}}), spaced);
  EXPECT_THAT(deliveries(loggp_machine(3), {{1, 0, size}, {2, 0, size}}), spaced);
  EXPECT_EQ(last_delivery(loggp_machine(2), {{0, 1, size}, {1, 0, size}}), L + streaming(size));
}

TEST(Network, LongTransfersOnOneConnectionGoInTurnAndPayTheGapOnce) {
  const Bytes size = mebibytes(1);
  EXPECT_THAT(deliveries(loggp_machine(2), {{0, 1, size}, {0, 1, size}}),
              ElementsAre(L + streaming(size), L + g + 2 * streaming(size)));
}

TEST(Network, LongTransfersShareALink) {
  const Bytes size = mebibytes(16);
  for (const auto& transfers :
       {std::vector<Transfer>{{0, 1, size}, {0, 2, size}}, {{1, 0, size}, {2, 0, size}}}) {
    for (const Time time : deliveries(loggp_machine(3), transfers)) {
      EXPECT_NEAR(time / streaming(size), 2, 0.01);
    }
  }
}

TEST(Network, AControlMessageOvertakesAGigabyte) {
  EXPECT_LE(deliveries(loggp_machine(2), {{0, 1, gibibytes(1)}, {0, 1, Bytes()}})[1],
            L + streaming(kibibytes(8)));
}

TEST(Network, RanksShareTheirNodesNicAndRailsDoNot) {
  Machine machine = loggp_machine(2);
  machine.ranks_per_node = 2;
  machine.rails = 2;
  EXPECT_EQ(last_delivery(machine, {{0, 2, Bytes(1)}, {1, 3, Bytes(1)}}), L + g);
  EXPECT_EQ(last_delivery(machine, {{0, 2, Bytes(1), 0}, {1, 3, Bytes(1), 1}}), L);
}

TEST(Network, ARangeIncludesItsUpperEnd) {
  Machine machine = loggp_machine(2);
  machine.loggp.ranges.push_back(machine.loggp.ranges[0]);
  machine.loggp.ranges[0].up_to = Bytes(100);
  machine.loggp.ranges[1].latency = 5 * L;
  EXPECT_EQ(last_delivery(machine, {{0, 1, Bytes(100)}}), L + 99 * G);
  EXPECT_EQ(last_delivery(machine, {{0, 1, Bytes(101)}}), 5 * L + 100 * G);
}

TEST(Network, EveryPacketCarriesAHeader) {
  Machine machine = loggp_machine(2);
  machine.link = {.rate = Rate::from_picoseconds_per_byte(80), .mtu = Bytes(1000), .header = Bytes(30)};
  EXPECT_EQ(last_delivery(machine, {{0, 1, Bytes()}}), L + 30 * G);
  EXPECT_EQ(last_delivery(machine, {{0, 1, Bytes(2001)}}), L + (2000 + 3 * 30) * G);
}

}  // namespace
}  // namespace hopcast
