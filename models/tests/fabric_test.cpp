#include "models/tests/deliveries.hpp"
#include "models/tests/support.hpp"
#include "sim/tests/property.hpp"
#include "topologies/shapes/shapes.hpp"

namespace hopcast {
namespace {

constexpr Bytes long_size = mebibytes(16);
constexpr Time hop = nanoseconds(100);

Machine machine_on(const std::shared_ptr<const Wiring>& wiring, const std::vector<Fault>& faults = {}) {
  Machine machine = loggp_machine(wiring->nodes());
  machine.fabric = std::make_shared<Fabric>(wiring, 1, faults);
  machine.switch_latency = hop;
  return machine;
}

std::vector<Transfer> shift(int nodes, int by) {
  std::vector<Transfer> transfers;
  transfers.reserve(nodes);
  for (int node = 0; node < nodes; ++node) {
    transfers.push_back({node, (node + by) % nodes, long_size});
  }
  return transfers;
}

class EitherEngine : public testing::TestWithParam<EngineKind> {
 protected:
  static Time last(const Machine& machine, const std::vector<Transfer>& transfers) {
    return std::ranges::max(deliveries_under(GetParam(), machine, transfers));
  }
  /// In units of one long transfer's bytes.
  static double crowding(const Machine& machine, const std::vector<Transfer>& transfers) {
    return last(machine, transfers) / streaming(long_size);
  }
};
INSTANTIATE_TEST_SUITE_P(, EitherEngine, testing::Values(EngineKind::native, EngineKind::simgrid),
                         [](const auto& each) {
                           return each.param == EngineKind::native ? "native" : "simgrid";
                         });

TEST_P(EitherEngine, EveryFurtherSwitchAddsItsLatency) {
  const Machine machine = machine_on(make_fat_tree({.radix = 4}, 16));
  for (const Bytes size : {Bytes(0), Bytes(1000), long_size}) {
    EXPECT_EQ(last(machine, {{0, 1, size}}), L + streaming(size));
    EXPECT_EQ(last(machine, {{0, 2, size}}), L + 2 * hop + streaming(size));
    EXPECT_EQ(last(machine, {{0, 15, size}}), L + 4 * hop + streaming(size));
  }
}

TEST_P(EitherEngine, NicsKeepTheirGap) {
  const Bytes size(1001);
  const Time three = L + 2 * g + 3 * streaming(size);
  EXPECT_EQ(last(loggp_machine(4), {{0, 1, size}, {0, 2, size}, {0, 3, size}}), three);
  EXPECT_EQ(last(loggp_machine(4), {{1, 0, size}, {2, 0, size}, {3, 0, size}}), three);
}

TEST_P(EitherEngine, HoursOfStreamingKeepTheirPrecision) {
  Machine machine = loggp_machine(3);
  machine.loggp.ranges[0].gap_per_byte = Rate::from_bytes_per_second(3e6);
  // They share the receiver until the shorter ends.
  const auto times =
      deliveries_under(GetParam(), machine, {{0, 2, Bytes(7'000'000'001)}, {1, 2, Bytes(20'000'000'003)}});
  EXPECT_NEAR(times[1].seconds(), 9000, 1e-3);
}

TEST_P(EitherEngine, AnIncastTakesAsLongAsItsTransfersInARow) {
  std::vector<Transfer> transfers = shift(32, 0);
  transfers.erase(transfers.begin());
  std::ranges::for_each(transfers, [](Transfer& transfer) { transfer.destination = 0; });
  EXPECT_NEAR(crowding(machine_on(make_fat_tree({.radix = 8}, 32)), transfers), 31, 0.1);
}

TEST_P(EitherEngine, FourUplinksTakeFourTimesAsLongAsSixteen) {
  EXPECT_NEAR(crowding(machine_on(make_fat_tree({.radix = 32}, 64)), shift(64, 16)), 1, 0.01);
  EXPECT_NEAR(crowding(machine_on(make_fat_tree({.radix = 20, .oversubscription = 4}, 64)), shift(64, 16)), 4,
              0.04);
}

TEST_P(EitherEngine, AdaptiveRoutingWinsBackWhatEcmpCollisionsCost) {
  // A hash puts 8 flows on 8 distinct uplinks once in 416 tries, and there are 8 leaves.
  Machine machine = machine_on(make_fat_tree({.radix = 16}, 64));
  machine.routing = Routing::ecmp;
  EXPECT_GT(crowding(machine, shift(64, 8)), 1.99);
  machine.routing = Routing::adaptive;
  EXPECT_NEAR(crowding(machine, shift(64, 8)), 1, 0.05);
}

TEST_P(EitherEngine, UgalSpreadsWhatWouldShareOneGlobalLink) {
  Machine machine = machine_on(make_dragonfly({}, 72));
  EXPECT_NEAR(crowding(machine, shift(72, 8)), 8, 0.1);
  machine.routing = Routing::ugal;
  EXPECT_LT(crowding(machine, shift(72, 8)), 4);
  EXPECT_LE(last(machine, {{0, 71, Bytes(1)}}), L + 3 * hop);  // on an idle fabric it is minimal
}

TEST_P(EitherEngine, ASlowCableSlowsWhatCrossesItUnlessRoutesAdapt) {
  Machine machine =
      machine_on(make_fat_tree({.radix = 8}, 32), {{.from = "leaf0", .to = "spine0", .speed = 0.25}});
  EXPECT_NEAR(crowding(machine, {{0, 4, long_size}}), 4, 0.01);
  EXPECT_NEAR(crowding(machine, {{0, 5, long_size}}), 1, 0.01);
  machine.routing = Routing::adaptive;
  EXPECT_NEAR(crowding(machine, {{0, 4, long_size}}), 1, 0.01);
}

TEST_P(EitherEngine, ACableThatIsDownCrowdsTheOthers) {
  const Machine machine = machine_on(make_fat_tree({.radix = 4}, 8), {{"leaf0", "spine0"}});
  EXPECT_NEAR(crowding(machine, {{0, 2, long_size}, {1, 3, long_size}}), 2, 0.01);
}

TEST_P(EitherEngine, ASharedBusCapsTheRailsAndAHalfDuplexOneBothDirections) {
  Machine machine = loggp_machine(2);
  machine.rails = 2;
  machine.node.bus = {.rate = Rate::from_picoseconds_per_byte(80), .shared = false};
  const std::vector<Transfer> both_rails{{0, 1, long_size, 0}, {0, 1, long_size, 1}};
  EXPECT_NEAR(crowding(machine, both_rails), 1, 0.01);
  machine.node.bus->shared = true;
  EXPECT_NEAR(crowding(machine, both_rails), 2, 0.02);
  EXPECT_NEAR(crowding(machine, shift(2, 1)), 1, 0.01);
  machine.node.bus->duplex = false;
  EXPECT_NEAR(crowding(machine, shift(2, 1)), 2, 0.02);
}

TEST_P(EitherEngine, TcpSendsAWindowEachRoundTrip) {
  Machine machine = loggp_machine(2);
  machine.transport = Transport::tcp;
  EXPECT_NEAR(last(machine, {{0, 1, long_size}}) / (L + streaming(long_size)), 1, 1e-6);
  machine.loggp.ranges[0].latency = microseconds(1000);
  machine.tcp_window = kibibytes(256);
  // 64 windows, of which the last need not be acknowledged.
  EXPECT_NEAR(last(machine, {{0, 1, long_size}}) / microseconds(63 * 2000 + 1000), 1, 0.002);
}

TEST(Engines, AgreeOnARandomPermutation) {
  for (const int seed : {1, 2, 3}) {
    const std::vector<int> order = RandomStream(seed).permutation(96);
    std::vector<Transfer> transfers = shift(96, 0);
    std::ranges::for_each(transfers,
                          [&](Transfer& transfer) { transfer.destination = order[transfer.source]; });
    const Machine machine = machine_on(make_fat_tree({.radix = 12, .oversubscription = 2}, 96));
    EXPECT_NEAR(std::ranges::max(deliveries_under(EngineKind::simgrid, machine, transfers)) /
                    last_delivery(machine, transfers),
                1, 0.1);
  }
}

std::shared_ptr<const Wiring> pick_wiring(int nodes) {
  const int kind = pick(0, 2);
  if (kind == 0) {
    return make_fat_tree({pick(4, 7), pick(1, 6) / 2.0}, nodes);
  }
  return kind == 1 ? make_dragonfly({}, nodes) : make_torus({}, nodes);
}

TEST(Engines, NoRunBeatsTheLatencyAndBandwidthBound) {
  check_property([] {
    const int nodes = pick(2, 20);
    Machine machine = machine_on(pick_wiring(nodes));
    machine.routing = static_cast<Routing>(pick(0, 2));
    machine.transport = static_cast<Transport>(pick(0, 1));
    std::vector<Transfer> transfers(pick(1, 30));
    std::vector<Time> at_nics(std::size_t{2} * nodes);
    for (Transfer& transfer : transfers) {
      transfer = {pick(0, nodes - 1), pick(0, nodes - 1), Bytes(pick(0, 1 << 20) >> pick(0, 10))};
      at_nics[transfer.source] += streaming(transfer.size);
      at_nics[nodes + transfer.destination] += streaming(transfer.size);
    }
    const std::vector<Time> times = deliveries_under(static_cast<EngineKind>(pick(0, 1)), machine, transfers);
    const Time rounding(100);
    for (std::size_t i = 0; i < times.size(); ++i) {
      RC_ASSERT(times[i] != Time::max());
      RC_ASSERT(times[i] + rounding >= L + streaming(transfers[i].size));
    }
    // FairShares may overbook a link by its tolerance.
    RC_ASSERT(std::ranges::max(times) + rounding >= L + std::ranges::max(at_nics).scaled(0.99));
  });
}

TEST(Multicast, CrossesEachLinkOnce) {
  const Machine machine = machine_on(make_fat_tree({.radix = 4}, 16));
  Simulator simulator;
  Network network(simulator, machine);
  network.measure();
  const std::vector<RankId> members{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  network.multicast(0, members, long_size, Action::nothing());
  simulator.run();
  EXPECT_EQ(simulator.now(), L + 4 * hop + streaming(long_size));
  // Up to a spine, then down to 3 other pods, 7 other leaves and 15 nodes.
  EXPECT_EQ(std::ranges::count(network.uses(), long_size, &LinkUse::bytes), 3 + 3 + 7 + 15);
}

}  // namespace
}  // namespace hopcast
