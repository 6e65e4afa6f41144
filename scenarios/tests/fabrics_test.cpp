#include <fmt/ranges.h>

#include "protocols/runtime/deadlock.hpp"
#include "scenarios/machine/presets.hpp"
#include "scenarios/tests/support.hpp"

namespace hopcast {
namespace {

constexpr const char* two_to_one = R"({"type": "fat-tree", "radix": 12, "oversubscription": 2})";

double simgrid_over_native(const std::string& workload, Settings settings) {
  const double native = result_of(workload, settings).time_us;
  settings.emplace_back("engine", "simgrid");
  return result_of(workload, settings).time_us / native;
}

TEST(Engines, AgreeOnUncontendedTransfersOnEveryPreset) {
  for (const Preset& preset : presets()) {
    for (const char* size : {"0", "8", "4K", "64K", "1M", "64M"}) {
      const Settings settings{{"machine", "null"},
                              {"machine.preset", preset.name},
                              {"machine.nodes", "48"},
                              {"machine.topology", two_to_one},
                              {"workload.size", size}};
      EXPECT_NEAR(simgrid_over_native(R"({"type": "ping-pong"})", settings), 1, 0.02)
          << preset.name << " " << size;
    }
  }
}

TEST(Engines, AgreeOnLongMessagesInACrowdedFatTree) {
  for (const char* workload :
       {R"({"type": "incast"})", R"({"type": "permutation"})",
        R"({"type": "collective", "operation": "alltoall", "algorithm": "linear"})",
        R"({"type": "collective", "operation": "alltoall", "algorithm": "pairwise"})"}) {
    EXPECT_NEAR(
        simgrid_over_native(
            workload, {{"machine.nodes", "32"}, {"machine.topology", two_to_one}, {"workload.size", "2M"}}),
        1, 0.1)
        << workload;
  }
}

TEST(Engines, SimgridRunsOnThreadsAndReportsErrors) {
  const ScenarioSet set = scenario_of(R"({"type": "ring-shift"})",
                                      {{"engine", "simgrid"}, {"sweep.machine.nodes", "2,3,4,5,6,7"}});
  for (int nodes = 2; const Result& result : run(set, 3)) {
    EXPECT_EQ(time_of(result), nodes++ * eager_time(Bytes(8)));
  }
  const ScratchFolder folder;
  const auto replay = [&](const char* goal) {
    result_of(R"({"type": "trace"})",
              {{"engine", "simgrid"}, {"workload.file", folder.write("a.goal", goal)}});
  };
  EXPECT_THAT(refusal<Deadlock>([&] {
                replay("num_ranks 1\nrank 0 { a: send 1M to 0; b: recv 1M from 0; b requires a }");
              }),
              HasSubstr("eager limit"));
  EXPECT_THAT(refusal([&] { replay("num_ranks 1\nrank 0 { send 8 to 0; recv 4 from 0 }"); }),
              HasSubstr("at most 4 B"));
}

TEST(Incast, TakesNTimesOneTransferInBothEngines) {
  for (const char* engine : {"native", "simgrid"}) {
    const Result result =
        result_of(R"({"type": "incast", "size": "8M", "senders": 20, "root": 30})",
                  {{"engine", engine}, {"machine.nodes", "32"}, {"machine.topology", two_to_one}});
    EXPECT_NEAR(time_of(result) / read_time(mebibytes(8)), 20, 0.2) << engine;
    EXPECT_EQ(result.messages, 20);
  }
}

TEST(Placement, PutsRanksWhereItSays) {
  const auto nodes = [](const std::string& machine) {
    const ScenarioSet set =
        scenario_of(R"({"type": "permutation"})",
                    {{"machine", R"({"nodes": 3, "ranks_per_node": 2})"}, {"machine", machine}});
    return fmt::to_string(fmt::join(column(run(set, 1, {.ranks = true}).at(0).ranks, "node"), " "));
  };
  EXPECT_EQ(nodes("{}"), "node0 node0 node1 node1 node2 node2");
  EXPECT_EQ(nodes(R"({"placement": "cyclic"})"), "node0 node1 node2 node0 node1 node2");
  EXPECT_EQ(nodes(R"({"hosts": "node[2,0]"})"), "node2 node2 node0 node0");
  EXPECT_EQ(nodes(R"({"hosts": ["node1", "node0", "Node1"]})"), "node1 node0 node1");
  const std::string random = nodes(R"({"placement": "random"})");
  EXPECT_NE(random, nodes("{}"));
  EXPECT_TRUE(std::ranges::is_permutation(random, nodes("{}")));
  EXPECT_THAT(refusal([&] { nodes(R"({"hosts": "node3"})"); }),
              HasSubstr("machine.hosts: the fabric has no \"node3\""));
  EXPECT_THAT(refusal([&] { nodes(R"({"hosts": "node1,node1,node1"})"); }), HasSubstr("named 3 times"));
}

TEST(Faults, APartitionIsAnErrorOnlyForAJobThatSpansIt) {
  Settings settings{
      {"machine.nodes", "16"}, {"machine.topology", two_to_one}, {"machine.faults", R"({"from": "node9"})"}};
  EXPECT_THAT(refusal([&] { result_of(R"({"type": "dissemination"})", settings); }),
              HasSubstr("to \"node9\""));
  settings.emplace_back("machine.hosts", "node[0-7]");
  EXPECT_EQ(time_of(R"({"type": "dissemination"})", settings), 3 * eager_time(Bytes(8)));
}

TEST(Background, ANamedHostOfTheTimedJobGetsANote) {
  const auto notes = [](const std::string& hosts) {
    const std::string job = R"([{"workload": {"type": "ping-pong"}, "hosts": ")" + hosts + R"("}])";
    return result_of(R"({"type": "ping-pong"})",
                     {{"machine.nodes", "4"}, {"machine.hosts", "node[0-1]"}, {"background", job}})
        .notes;
  };
  EXPECT_THAT(notes("node[1-2]"), testing::Contains(HasSubstr(R"(background[0].hosts has "node1")")));
  EXPECT_THAT(notes("node[2-3]"), testing::Each(testing::Not(HasSubstr("background"))));
}

TEST(Background, SlowsTheJobOnlyWhereItSharesLinks) {
  const auto with = [](const std::string& keys) {
    return result_of(
        R"({"type": "permutation", "size": "16M"})",
        {{"background", fmt::format(R"({{"workload": {{"type": "permutation", "size": "64M"}}{}}})", keys)}});
  };
  const Result on_the_same_nics = with("");
  EXPECT_NEAR(on_the_same_nics.time_us / *on_the_same_nics.time_alone_us, 2, 0.05);
  EXPECT_EQ(on_the_same_nics.messages, 2);
  const Result elsewhere = with(R"(, "nodes": 2)");
  EXPECT_EQ(time_of(elsewhere), read_time(mebibytes(16)) + L + o);
}

TEST(Background, OnOtherNodesSharesUplinksUnderStaticRoutes) {
  for (const char* engine : {"native", "simgrid"}) {
    const Result result =
        result_of(R"({"type": "permutation", "size": "1M"})",
                  {{"engine", engine},
                   {"machine.nodes", "32"},
                   {"machine.topology", two_to_one},
                   {"background", R"({"workload": {"type": "permutation", "size": "4M"}, "nodes": 32})"}});
    EXPECT_GT(result.time_us, 1.1 * *result.time_alone_us);
  }
}

TEST(Background, AJobThatCannotRunIsRefused) {
  EXPECT_THAT(refusal([] {
                result_of(R"({"type": "ping-pong"})",
                          {{"background", R"({"workload": {"type": "dissemination"}, "nodes": 1})"}});
              }),
              HasSubstr("takes no time"));
}

TEST(Noise, RepetitionsGiveThePercentilesOfSkewedArrival) {
  // The earlier of two ranks waits for the later. Their distance has the distribution 1 - (1 - x)^2.
  const Settings settings{{"noise.skew", "1s"}, {"repetitions", "1001"}};
  const Result result = result_of(R"({"type": "dissemination"})", settings);
  EXPECT_NEAR(result.time_us / 1e6, 1 - std::sqrt(0.5), 0.035);
  EXPECT_NEAR(result.spread->p90 / 1e6, 1 - std::sqrt(0.1), 0.045);
  EXPECT_EQ(result_of(R"({"type": "dissemination"})", settings).time_us, result.time_us);
}

TEST(Breakdown, GivesEachLinkAndRankItsShare) {
  const ScenarioSet set = scenario_of(R"({"type": "incast", "size": 10001})", {{"machine.nodes", "3"}});
  const Result result = run(set, 1, {.links = true, .ranks = true}).at(0);
  EXPECT_THAT(column(result.links, "to"), ElementsAre("node0", "switch", "switch"));
  EXPECT_THAT(column(result.links, "bytes"), ElementsAre("20002", "10001", "10001"));
  // The second message waits for the first one's 800 ns, and the gap.
  EXPECT_THAT(column(result.links, "queueing_us"), ElementsAre("0.95", "0", "0"));
  EXPECT_DOUBLE_EQ(std::stod(column(result.links, "utilisation")[0]), 1.6 / result.time_us);
  EXPECT_THAT(column(result.ranks, "busy_us"), ElementsAre("0.4", "0.2", "0.2"));
  EXPECT_THAT(column(result.ranks, "messages"), ElementsAre("0", "1", "1"));
}

TEST(SharedFabrics, RunAnAllreduce) {
  if (!std::filesystem::exists(shared_path("formats"))) {
    GTEST_SKIP();
  }
  const auto allreduce = [](const char* file) {
    return result_of(
        R"({"type": "collective", "operation": "allreduce", "algorithm": "ring", "size": "64M"})",
        {{"machine.routing", "adaptive"},
         {"machine.topology.type", "file"},
         {"machine.topology.file", shared_path("formats") / file}});
  };
  // Each of 144 nodes sends nearly twice the vector, at QDR's 4 GB/s at best.
  EXPECT_NEAR(allreduce("ibnetdiscover/sx6036-2014.topo").time_us / (2 * 67.1e6 / 4e3), 1.25, 0.25);
  EXPECT_GT(time_of(allreduce("ibnetdiscover/dgx-ndr-2025.out")), streaming(mebibytes(127)));
  EXPECT_THAT(refusal([&] { allreduce("slurm-topology/circe-no-root.conf"); }), HasSubstr("partitioned"));
}

// Here a link's virtual clock is negative when a flow is half a picosecond from its end.
TEST(NativeEngine, EndsAFlowThatIsWithinRoundingOfItsEnd) {
  const Settings torus{{"machine", R"({"preset": "efa", "nodes": 32, "topology": {"type": "torus"}})"}};
  const Result result =
      result_of(collective_json("alltoall", "default", "64KiB"), Settings{{"machine", "null"}} + torus);
  EXPECT_GT(time_of(result), G * (31 * 65536));  // each NIC sends so much at 100 Gb/s
}

}  // namespace
}  // namespace hopcast
