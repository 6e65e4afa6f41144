#include "scenarios/results/explanation.hpp"
#include "scenarios/tests/support.hpp"
#include "topologies/analysis/slow_cables.hpp"
#include "topologies/importers/importers.hpp"

namespace hopcast {
namespace {

constexpr const char* long_ping_pong = R"({"type": "ping-pong", "size": "10MB"})";

TEST(Culprits, ASlowCableAddsWhatItsRepairSaves) {
  // 10 MB take 0.8 ms at 100 Gb/s, and four times as long on the slow cable.
  for (const char* engine : {"native", "simgrid", "packet"}) {
    const Settings machine{{"engine", engine},
                           {"machine.nodes", "4"},
                           {"machine.link.rate", "100Gb/s"},
                           {"machine.faults", R"({"from": "node2", "speed": 0.25})"}};
    const std::vector<CostlyCable> cables = explain(scenario_of(long_ping_pong, machine)).at(0).cables;
    ASSERT_FALSE(cables.empty()) << engine;
    EXPECT_EQ(cables[0].name.from, "node2");
    EXPECT_EQ(cables[0].speed, 0.25);
    EXPECT_EQ(cables[0].rate, parse_rate("25Gb/s"));
    EXPECT_NEAR(cables[0].added_us, 2400, 50) << engine;
    EXPECT_NEAR(cables[0].gain_if_repaired_us.value(), 2400, 50) << engine;
    EXPECT_NEAR(cables[0].gain_if_doubled_us.value(), 1600, 50) << engine;
  }
}

TEST(Culprits, SlowCablesThatHideEachOtherAreRepairedTogether) {
  const Settings machine{
      {"machine.nodes", "6"},
      {"machine.link.rate", "100Gb/s"},
      {"machine.faults", R"([{"from": "node0", "speed": 0.25}, {"from": "node3", "speed": 0.25}])"}};
  const Explanation explanation = explain(scenario_of(long_ping_pong, machine)).at(0);
  EXPECT_EQ(explanation.cables.size(), 2);
  EXPECT_NEAR(explanation.time_if_all_repaired_us.value(), 800, 20);
}

TEST(Culprits, AnIdleHealthyRouteHasNone) {
  const Explanation explanation = explain(scenario_of(long_ping_pong)).at(0);
  EXPECT_TRUE(explanation.cables.empty());
  EXPECT_TRUE(explanation.windows.empty());
}

TEST(Culprits, ASharedUplinkIsNamedWithEachJobsBytes) {
  // Two leaves have one uplink each, and another job streams over them in the same direction.
  const Settings machine{
      {"machine.topology", R"({"type": "fat-tree", "radix": 4, "oversubscription": 3})"},
      {"machine.nodes", "6"},
      {"machine.hosts", "node0,node3"},
      {"background",
       R"({"workload": {"type": "stream", "size": "100MB", "window": 1}, "hosts": "node1,node4"})"}};
  const CostlyCable first =
      explain(scenario_of(R"({"type": "stream", "size": "10MB", "window": 1})", machine)).at(0).cables.at(0);
  EXPECT_THAT(first.name.to, testing::StartsWith("spine"));
  EXPECT_NEAR(first.added_us, 800, 40);
  EXPECT_EQ(first.bytes_by_job.at(0), Bytes(10'000'000));
  EXPECT_GE(first.bytes_by_job.at(1), Bytes(10'000'000));
  EXPECT_FALSE(first.speed);
}

TEST(Culprits, TheAdministratorsExampleNamesItsCableFirst) {
  const Explanation explanation =
      explain(ScenarioSet::load(source_path("scenarios/examples/slow-cable.json"))).at(0);
  EXPECT_EQ(explanation.cables.at(0).name.from, "node03");
  EXPECT_GT(explanation.cables.at(0).gain_if_repaired_us.value(), 0.3 * explanation.result.time_us);
}

TEST(Culprits, AWindowIsNamed) {
  // With room for all of it, 64 MiB take 10 ms and their time at 10 Gb/s.
  const Settings sites{{"machine.sites", "2"},
                       {"machine.wan", R"({"latency": "10ms", "bandwidth": "10Gb/s"})"}};
  const LimitingWindow window =
      explain(scenario_of(R"({"type": "ping-pong", "size": "64MiB"})", sites)).at(0).windows.at(0);
  EXPECT_EQ(window.key, "machine.wan.window");
  EXPECT_EQ(window.size, mebibytes(4));
  EXPECT_NEAR(window.time_if_opened_us, 10'000 + 53'687, 2000);
}

TEST(SlowCables, AreSlowerThanTheirPeersAndNotMerelyOld) {
  const Fabric fabric(
      make_listed_wiring(read_dot(R"(graph { node [type=switch]; new; old; top; node [type=host];
    edge [rate="200Gb/s"]; a -- new; b -- new; c -- new [rate="50Gb/s"]; new -- top; new -- top; new -- top;
    edge [rate="100Gb/s"]; d -- old; e -- old; old -- top; old -- top })")),
      1);
  const std::vector<SlowCable> slow = slow_cables(fabric, {});
  ASSERT_EQ(slow.size(), 1);
  EXPECT_EQ(slow[0].from, "c");
  EXPECT_DOUBLE_EQ(slow[0].speed, 0.25);
}

TEST(FabricPicture, FoldsALargeFabricAndKeepsEveryCable) {
  const Settings tree{{"machine.nodes", "1024"},
                      {"machine.topology", R"({"type": "fat-tree", "radix": 16})"}};
  const Result result = run(scenario_of(R"({"type": "ping-pong"})", tree), 1, {.links = true}).at(0);
  std::int64_t cables = 0;
  for (const std::string& count : column(result.picture, "cables")) {
    cables += std::stoll(count);
  }
  EXPECT_EQ(cables, 3 * 1024);
  const std::vector<std::string> names = column(result.picture, "to");
  EXPECT_LE(std::set(names.begin(), names.end()).size(), 3 * 36);
}

}  // namespace
}  // namespace hopcast
