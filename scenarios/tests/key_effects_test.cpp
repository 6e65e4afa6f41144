// A key that is accepted changes the result, or gets a note.

#include "scenarios/tests/support.hpp"

namespace hopcast {
namespace {

using testing::Contains;

Settings on_preset(const char* name) { return {{"machine", "null"}, {"machine.preset", name}}; }

TEST(KeyEffects, AnUnlimitedUplinkIsNoBottleneckInEitherEngine) {
  // Each of three sites sends 4 x 16 MiB to each other site. The link between two takes them at 100 Gb/s, and
  // a node's cable takes its 5 x 16 MiB at the same rate.
  for (const char* engine : {"native", "simgrid"}) {
    const Time time = time_of(collective_json("alltoall", "linear", "16MiB"),
                              {{"engine", engine},
                               {"machine.nodes", "6"},
                               {"machine.sites", "3"},
                               {"machine.wan", R"({"latency": "10us", "bandwidth": "100Gb/s"})"}});
    EXPECT_NEAR(time / parse_rate("100Gb/s").time_for(mebibytes(5 * 16)), 1, 0.15) << engine;
  }
}

TEST(KeyEffects, TwoRanksHaveOneWideAreaWindowOnAllRails) {
  // 16 x 4 MiB go in 16 windows of 4 MiB. Each takes a round trip, and the last only its way there.
  for (const char* striping : {"none", "round-robin", "even"}) {
    const Time time = time_of(R"({"type": "stream", "size": "4MiB", "window": 16})",
                              {{"machine.rails", "4"},
                               {"machine.sites", "2"},
                               {"mpi.striping", striping},
                               {"machine.wan", R"({"latency": "10ms", "bandwidth": "100Gb/s"})"}});
    EXPECT_NEAR(time / wan_latency, 2 * 15 + 1, 0.3) << striping;
  }
}

TEST(KeyEffects, TcpHasNoMulticast) {
  const Settings tcp{{"machine.transport", "tcp"}, {"machine.multicast", "true"}};
  const Result forced = result_of(collective_json("bcast", "hardware"), tcp);
  EXPECT_NE(forced.algorithm, "hardware");
  EXPECT_THAT(forced.fallback.value_or(""), HasSubstr("with RDMA"));
  EXPECT_THAT(result_of(collective_json("bcast", "default"), tcp).notes,
              Contains(HasSubstr("multicast has no effect")));
}

TEST(KeyEffects, OwnSharedMemoryCostsHoldBetweenAPresetsSockets) {
  const Settings one_node =
      on_preset("infiniband-edr") + Settings{{"machine.nodes", "1"}, {"machine.ranks_per_node", "2"}};
  const char* const ping_pong = R"({"type": "ping-pong", "size": 1})";
  const Settings own = one_node + Settings{{"machine.node.shared_memory.loggp",
                                            R"({"L": "100us", "o": "1us", "g": 0, "G": "1GB/s"})"}};
  EXPECT_EQ(time_of(ping_pong, own), microseconds(100 + 2));
  EXPECT_GT(time_of(ping_pong, one_node + Settings{{"machine.node.shared_memory.loggp.L", "100us"}}),
            microseconds(100));
  EXPECT_EQ(time_of(ping_pong, own + Settings{{"machine.node.shared_memory.cross_socket_loggp",
                                               R"({"L": "5us", "o": "1us", "g": 0, "G": "1GB/s"})"}}),
            microseconds(5 + 2));
}

TEST(KeyEffects, ABareWritePinsItsBuffer) {
  const char* const writes = R"({"type": "ping-pong", "verb": "write", "size": "1MiB"})";
  EXPECT_EQ(time_of(writes, {{"machine.node.registration", R"({"overhead": "100us", "warm": false})"}}),
            time_of(writes) + microseconds(100));
}

TEST(KeyEffects, ASwitchWithTooManyPortsGetsANote) {
  const auto notes = [](const Settings& settings) {
    return result_of(R"({"type": "ping-pong"})", settings).notes;
  };
  const auto tells_of_ports = Contains(HasSubstr("65 nodes share one switch"));
  EXPECT_THAT(notes({{"machine.nodes", "64"}}), testing::IsEmpty());
  EXPECT_THAT(notes({{"machine.nodes", "65"}}), tells_of_ports);
  EXPECT_THAT(notes({{"machine.nodes", "65"}, {"machine.topology.type", "fat-tree"}}), testing::IsEmpty());
  const ScratchFolder folder;
  EXPECT_THAT(notes({{"machine.topology.type", "file"},
                     {"machine.topology.file", folder.write("topology.conf", "SwitchName=s Nodes=n[1-65]")}}),
              tells_of_ports);
}

}  // namespace
}  // namespace hopcast
