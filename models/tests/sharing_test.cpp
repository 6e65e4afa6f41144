// Each flow's time, against max-min fair sharing worked out by progressive filling.

#include <set>

#include "models/tests/deliveries.hpp"
#include "models/tests/support.hpp"
#include "sim/tests/property.hpp"
#include "topologies/shapes/shapes.hpp"

namespace hopcast {
namespace {

/// The textbook's method: raise all rates together, and freeze the flows of each link as it fills. A rate is
/// a fraction of a link, so `fair_times` counts work in seconds alone on one.
std::vector<double> fair_rates(const std::vector<Route>& routes, std::set<std::size_t> rising) {
  std::vector<double> rates(routes.size());
  std::map<LinkId, double> used;
  while (!rising.empty()) {
    std::map<LinkId, int> users;
    for (const std::size_t flow : rising) {
      std::ranges::for_each(routes[flow], [&](LinkId link) { ++users[link]; });
    }
    double step = 1;
    for (const auto& [link, count] : users) {
      step = std::min(step, (1 - used[link]) / count);
    }
    for (const auto& [link, count] : users) {
      used[link] += step * count;
    }
    std::erase_if(rising, [&](std::size_t flow) {
      rates[flow] += step;
      return std::ranges::any_of(routes[flow], [&](LinkId link) { return used[link] > 1 - 1e-9; });
    });
  }
  return rates;
}

/// Seconds from each flow's start until its last byte has left. No two flows may have one connection.
std::vector<double> fair_times(const Machine& machine, const std::vector<Transfer>& transfers,
                               const std::vector<Time>& starts) {
  const Simulator simulator;
  const Links links(machine);
  Routes router(simulator, machine, links);
  std::vector<Route> routes;
  std::vector<double> left;
  for (const Transfer& transfer : transfers) {
    const Flow flow = router.flow(transfer, router.costs(transfer));
    routes.emplace_back(flow.route.begin(), flow.route.end());
    left.push_back(streaming(transfer.size).seconds());
  }
  std::vector<double> times(transfers.size());
  for (double now = 0; std::ranges::max(left) > 0;) {
    std::set<std::size_t> active;
    double step = 1e9;
    for (std::size_t flow = 0; flow < left.size(); ++flow) {
      if (const double wait = starts[flow].seconds() - now; wait > 1e-13) {
        step = std::min(step, wait);
      } else if (left[flow] > 0) {
        active.insert(flow);
      }
    }
    const std::vector<double> rates = fair_rates(routes, active);
    for (const std::size_t flow : active) {
      step = std::min(step, left[flow] / rates[flow]);
    }
    now += step;
    for (const std::size_t flow : active) {
      left[flow] = left[flow] - step * rates[flow] > 1e-13 ? left[flow] - step * rates[flow] : 0;
      times[flow] = now - starts[flow].seconds();
    }
  }
  return times;
}

struct Traffic {
  Machine machine;
  std::vector<Transfer> transfers;
  std::vector<Time> starts;
};

/// Flows of `shortest` to 256 times that, on distinct connections, of which about half start late.
Traffic random_traffic(Bytes shortest, int most_flows) {
  const int nodes = pick(3, 24);
  const std::array wirings{make_single_switch(nodes), make_fat_tree({.radix = 4}, nodes),
                           make_fat_tree({.radix = 8, .oversubscription = 3}, nodes),
                           make_dragonfly({}, nodes), make_torus({}, nodes)};
  Traffic traffic{loggp_machine(nodes)};
  traffic.machine.fabric = std::make_shared<Fabric>(wirings.at(pick(0, 4)), 1);
  traffic.machine.ranks_per_node = pick(1, 4);
  traffic.machine.switch_latency = nanoseconds(100);
  traffic.machine.chunk = kibibytes(4 << pick(0, 8));
  const int last = traffic.machine.ranks() - 1;
  const int receivers = pick(0, last);
  std::set<std::pair<RankId, RankId>> pairs{{last, 0}};
  for (int tries = pick(1, most_flows - 1); tries > 0; --tries) {
    pairs.emplace(pick(0, last), pick(0, receivers));
  }
  for (const auto& [source, destination] : pairs) {
    if (traffic.machine.node_of(source) != traffic.machine.node_of(destination)) {
      traffic.transfers.push_back({source, destination, shortest * pick(1, 4) * (1 << pick(0, 6))});
      traffic.starts.push_back(streaming(shortest) * pick(0, 1) * pick(0, 64));
    }
  }
  return traffic;
}

void assert_fair(const Traffic& traffic, double tolerance) {
  const std::vector<Time> ends = deliveries(traffic.machine, traffic.transfers, traffic.starts);
  const std::vector<double> fair = fair_times(traffic.machine, traffic.transfers, traffic.starts);
  for (std::size_t flow = 0; flow < ends.size(); ++flow) {
    RC_ASSERT(std::abs((ends[flow] - traffic.starts[flow] - L).seconds() / fair[flow] - 1) < tolerance);
  }
}

TEST(Sharing, EveryLongFlowEndsAtItsFairTime) {
  check_property([] { assert_fair(random_traffic(mebibytes(16), 24), 0.02); });
}

TEST(Sharing, CrowdedLinksStayFairDespiteTheirWiderTolerance) {
  check_property([] { assert_fair(random_traffic(mebibytes(16), 400), 0.05); }, 3);
}

TEST(Sharing, FlowsOfOneSizeAndRouteEachEndAtTheirFairTime) {
  check_property([] {
    Traffic traffic{loggp_machine(3)};
    traffic.machine.ranks_per_node = 8;
    for (RankId source = 0; source < traffic.machine.ranks(); ++source) {
      traffic.transfers.push_back(
          {source, (source + 8 * pick(1, 2)) % traffic.machine.ranks(), mebibytes(16)});
      traffic.starts.push_back(streaming(mebibytes(1)) * pick(0, 200));
    }
    assert_fair(traffic, 0.02);
  });
}

TEST(Sharing, TheEnginesAgreeOnEachFlow) {
  check_property(
      [] {
        const auto [machine, transfers, starts] = random_traffic(kibibytes(256), 24);
        const std::vector<Time> native = deliveries(machine, transfers, starts);
        const std::vector<Time> simgrid = deliveries_under(EngineKind::simgrid, machine, transfers, starts);
        for (std::size_t flow = 0; flow < native.size(); ++flow) {
          RC_ASSERT(std::abs((native[flow] - starts[flow]) / (simgrid[flow] - starts[flow]) - 1) < 0.1);
        }
      },
      50);
}

/// Node 1 sends one message to node 0, and node 2 a stream of the same length in all.
TEST(Sharing, AStreamGetsOneShareWhateverItsMessages) {
  constexpr Bytes total = mebibytes(16);
  for (const Bytes size : {kibibytes(4), kibibytes(64), mebibytes(1)}) {
    Machine machine = loggp_machine(3);
    machine.loggp.ranges[0].gap = Time();
    std::vector<Transfer> transfers(2 * total.in_whole(size), {2, 0, size});
    transfers.push_back({1, 0, total});
    const std::vector<Time> ends = deliveries(machine, transfers);
    EXPECT_NEAR(ends.back() / streaming(total), 2, 0.04) << size.count();
    EXPECT_NEAR(std::ranges::max(ends) / streaming(total), 3, 0.06) << size.count();
  }
}

TEST(Sharing, TwoStreamsOfShortMessagesShareTheirNicEqually) {
  constexpr Bytes total = mebibytes(8);
  Machine machine = loggp_machine(2);
  machine.ranks_per_node = 2;
  machine.loggp.ranges[0].gap = Time();
  std::vector<Transfer> transfers(total.in_whole(kibibytes(64)), {0, 2, kibibytes(64)});
  const std::size_t last_long = transfers.size() - 1;
  transfers.insert(transfers.end(), total.in_whole(kibibytes(4)), {1, 3, kibibytes(4)});
  const std::vector<Time> ends = deliveries(machine, transfers);
  EXPECT_NEAR(ends[last_long] / streaming(total), 2, 0.05);
  EXPECT_NEAR(ends.back() / streaming(total), 2, 0.05);
}

/// Eight nodes stream to nodes 0 and 1 in turn, so nine connections share the link to node 0.
TEST(Sharing, AStreamToTwoPeersInTurnGetsOneShareAtEach) {
  constexpr Bytes size = kibibytes(512);
  Machine machine = loggp_machine(11);
  machine.loggp.ranges[0].gap = Time();
  std::vector<Transfer> transfers;
  transfers.reserve(8 * 2048 + 1);
  for (int message = 0; message < 8 * 2048; ++message) {
    transfers.push_back({3 + message % 8, message / 8 % 2, kibibytes(8)});
  }
  transfers.push_back({2, 0, size});
  std::vector<Time> starts(transfers.size());
  starts.back() = streaming(mebibytes(4));
  EXPECT_NEAR((deliveries(machine, transfers, starts).back() - starts.back()) / streaming(size), 9, 0.45);
}

/// The window is 1.1 times what the round trip holds, so the two directions' queues add up to a tenth of it.
TEST(Sharing, AWindowThatFillsTheRoundTripLetsBothDirectionsRunAtFullRate) {
  constexpr Bytes size = mebibytes(256);
  Machine machine = loggp_machine(2);
  machine.transport = Transport::tcp;
  machine.link.buffer = mebibytes(8);
  machine.node.bus = Bus{Rate::from_picoseconds_per_byte(static_cast<double>(G.count()) / 4)};
  machine.loggp.ranges[0].latency = streaming(mebibytes(2));
  machine.tcp_window = kibibytes(4506);
  for (const Time end : deliveries(machine, {{0, 1, size}, {1, 0, size}})) {
    EXPECT_NEAR(end / streaming(size + mebibytes(2)), 1, 0.05);
  }
}

TEST(Sharing, AShortMessageWaitsForWhatAPortsBufferHolds) {
  for (const Bytes buffer : {kibibytes(16), kibibytes(64), mebibytes(1)}) {
    for (const Bytes bulk : {mebibytes(64), gibibytes(8)}) {
      Machine machine = loggp_machine(4);
      machine.link.buffer = buffer;
      const Time start = microseconds(1000);
      EXPECT_EQ(
          deliveries(machine, {{1, 0, bulk}, {2, 0, bulk}, {3, 0, Bytes(1)}}, {Time(), Time(), start})[2],
          start + L + G * buffer.count());
    }
  }
}

TEST(Sharing, OneFlowAloneLeavesNoQueue) {
  // The short message finds half a packet before it, on average.
  const Time start = microseconds(1000);
  EXPECT_EQ(deliveries(loggp_machine(3), {{1, 0, gibibytes(1)}, {2, 0, Bytes(1)}}, {Time(), start})[1],
            start + L + G * 2048);
}

TEST(Sharing, AShaperPassesABurstAtOnceAndThenKeepsItsRate) {
  for (const Bytes size : {kibibytes(16), mebibytes(1)}) {
    Machine machine = loggp_machine(2);
    machine.link.burst = Bytes(3000);
    const Time first = L + streaming(size) - 3000 * G;
    EXPECT_THAT(deliveries(machine, {{0, 1, size}, {0, 1, size}}),
                ElementsAre(first, first + g + streaming(size)));
  }
}

TEST(Sharing, TcpDeliversInOrderOnAConnection) {
  Machine machine = loggp_machine(2);
  machine.transport = Transport::tcp;
  machine.loggp.ranges.push_back(machine.loggp.ranges[0]);
  machine.loggp.ranges[0].up_to = Bytes(100);
  machine.loggp.ranges[1].latency = 5 * L;
  const Time first = 5 * L + streaming(Bytes(1000));
  EXPECT_THAT(deliveries(machine, {{0, 1, Bytes(1000)}, {0, 1, Bytes(1)}}), ElementsAre(first, first));
}

}  // namespace
}  // namespace hopcast
