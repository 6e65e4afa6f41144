#include "scenarios/tests/support.hpp"

namespace hopcast {
namespace {

constexpr const char* word_ping_pong = R"({"type": "ping-pong", "size": "8B"})";

/// A byte takes a nanosecond.
Settings two_sites() {
  return {{"machine.sites", "2"},
          {"machine.wan", R"({"latency": "10ms", "bandwidth": "1GB/s", "window": "1GiB"})"}};
}

Time one_way(Bytes size) { return o + L + wan_latency + nanoseconds(size.count() - 1) + o; }

TEST(Sites, AMessagePaysTheWideAreasLatencyAndBandwidthInBothEngines) {
  for (const char* engine : {"native", "simgrid"}) {
    for (const Bytes size : {Bytes(8), mebibytes(16)}) {
      const Result result = result_of(
          word_ping_pong,
          two_sites() + Settings{{"engine", engine}, {"workload.size", std::to_string(size.count())}});
      EXPECT_NEAR(time_of(result) / one_way(size), 1, 1e-4) << engine;
      EXPECT_EQ(result.control_messages, 0);
      EXPECT_EQ(result.wan_bytes, result.bytes);
    }
  }
}

TEST(Sites, ALongMessageShakesHandsOnlyOnRequest) {
  const Settings long_one = two_sites() + Settings{{"workload.size", "1MiB"}};
  const Time added = time_of(word_ping_pong, long_one + Settings{{"mpi.wan_eager_limit", "64KiB"}}) -
                     time_of(word_ping_pong, long_one);
  EXPECT_NEAR(added / (2 * wan_latency), 1, 0.01);
}

TEST(Sites, ASteadyStateCountsOneRound) {
  const Result result = result_of(R"({"type": "halo", "neighbours": 1})", two_sites());
  EXPECT_EQ(result.wan_bytes, result.bytes);
  EXPECT_EQ(result.wan_hops, 1);
}

TEST(Sites, AWindowAllowsItsSizeEachRoundTripForEachStream) {
  for (const int streams : {1, 4}) {
    const Time time =
        time_of(word_ping_pong, two_sites() + Settings{{"workload.size", "64MiB"},
                                                       {"machine.wan.window", "256KiB"},
                                                       {"machine.wan.streams", std::to_string(streams)}});
    EXPECT_NEAR(time / (2 * wan_latency * 256 / streams), 1, 0.02);
  }
}

TEST(Sites, PairsShareTheirLinkAndSitesTheirUplink) {
  const std::string bcast = collective_json("bcast", "linear", "100MB");
  const Settings three = two_sites() + Settings{{"machine.sites", "3"}, {"machine.nodes", "3"}};
  const Time alone = one_way(Bytes(100'000'000));
  const Time twice = one_way(Bytes(200'000'000));
  EXPECT_NEAR(time_of(bcast, three) / alone, 1, 0.01);
  EXPECT_NEAR(time_of(bcast, three + Settings{{"machine.uplink", "1GB/s"}}) / twice, 1, 0.01);
  EXPECT_NEAR(time_of(bcast, two_sites() + Settings{{"machine.nodes", "4"}}) / twice, 1, 0.01);
}

Settings unlike_sites() {
  return {{"machine", "null"},
          {"machine.sites", R"([{"name": "a", "nodes": 2, "preset": "infiniband-edr"},
                                {"name": "b", "nodes": 2, "preset": "ethernet-1g-tcp"},
                                {"name": "c", "nodes": 6, "preset": "qsnet-ii"}])"},
          {"machine.wan",
           R"([{"latency": "10ms", "bandwidth": "1GB/s"}, {"from": "c", "to": "a", "latency": "30ms"}])"}};
}

TEST(Sites, EachKeepsItsOwnPresetAndEachPairItsOwnLatency) {
  const auto between = [](const char* hosts) {
    return time_of(word_ping_pong,
                   unlike_sites() + Settings{{"machine.hosts", hosts}, {"workload.size", "32KiB"}});
  };
  for (const auto& [hosts, preset] :
       {std::pair("a/node[0-1]", "infiniband-edr"), {"b/node[0-1]", "ethernet-1g-tcp"}}) {
    EXPECT_EQ(between(hosts),
              time_of(word_ping_pong,
                      {{"machine", "null"}, {"machine.preset", preset}, {"workload.size", "32KiB"}}));
  }
  EXPECT_NEAR(between("a/node0,b/node0") / wan_latency, 1, 0.05);
  EXPECT_NEAR(between("a/node0,c/node5") / wan_latency, 3, 0.05);
}

TEST(Sites, TheResolvedScenarioGivesTheSameTime) {
  const ScenarioSet given = scenario_of(collective_json("allreduce", "wide-area", "1MiB"), unlike_sites());
  EXPECT_EQ(run(ScenarioSet::parse(given.resolved())).at(0).time_us, run(given).at(0).time_us);
}

TEST(Sites, BadInputNamesItsCause) {
  for (const auto& [settings, message] : std::vector<std::pair<Settings, const char*>>{
           {{{"machine.sites", "2"}}, R"(machine.wan gives no "latency" between "site0" and "site1")"},
           {two_sites() + Settings{{"machine.nodes", "5"}}, "2 sites do not divide 5 nodes evenly"},
           {unlike_sites() + Settings{{"machine.nodes", "9"}}, "machine.nodes is 9 and the sites give 10"},
           {unlike_sites() + Settings{{"machine.wan", R"({"from": "d"})"}}, R"(there is no site "d")"}}) {
    const Settings& own = settings;
    EXPECT_THAT(refusal([&] { result_of(word_ping_pong, own); }), HasSubstr(message));
  }
}

}  // namespace
}  // namespace hopcast
