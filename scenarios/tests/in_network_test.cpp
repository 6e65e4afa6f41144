#include "scenarios/tests/support.hpp"

namespace hopcast {
namespace {

constexpr Time stage = nanoseconds(300);
constexpr Time hop = nanoseconds(100);

/// Eight nodes on one switch.
Settings switches() {
  return {{"machine.nodes", "8"},
          {"machine.in_network",
           R"({"latency": "300ns", "payload": "256B", "outstanding": 2, "streaming": {}})"}};
}

/// Four leaves of four nodes.
Settings two_levels() {
  return switches() + Settings{{"machine.nodes", "16"},
                               {"machine.topology", R"({"type": "fat-tree", "radix": 8})"},
                               {"machine.switch_latency", "100ns"}};
}

Result allreduce(std::string_view size, const Settings& settings) {
  return result_of(collective_json("allreduce", "in-network", size), settings);
}

TEST(InNetwork, AnOperationIsStoredAndCombinedAtEachStage) {
  for (const char* engine : {"native", "simgrid"}) {
    const Settings on{{"engine", engine}};
    const Time wire = streaming(Bytes(256));
    EXPECT_NEAR(time_of(allreduce("256B", switches() + on)) / (2 * o + L + 2 * wire + stage), 1, 1e-5);
    const Time tree = 2 * o + L + 4 * wire + 2 * stage + 2 * hop;
    EXPECT_NEAR(time_of(allreduce("256B", two_levels() + on)) / tree, 1, 1e-5);
    EXPECT_NEAR(
        time_of(allreduce("256B", two_levels() + on + Settings{{"machine.in_network.multicast", "false"}})) /
            (tree + stage),
        1, 1e-5);
  }
}

TEST(InNetwork, ASmallRadixAddsStagesAndASlowSwitchItsRate) {
  const Time plain = time_of(allreduce("256B", switches()));
  EXPECT_EQ(time_of(allreduce("256B", switches() + Settings{{"machine.in_network.radix", "2"}})),
            plain + 2 * stage);
  EXPECT_EQ(time_of(allreduce("256B", switches() + Settings{{"machine.in_network.rate", "1GB/s"}})),
            plain + nanoseconds(256));
}

TEST(InNetwork, OperationsArePipelinedUpToTheirWindow) {
  const Time trip = time_of(allreduce("256B", switches()));
  const auto four_with = [](const char* outstanding) {
    return time_of(allreduce("1KiB", switches() + Settings{{"machine.in_network.outstanding", outstanding}}));
  };
  EXPECT_EQ(four_with("1"), 4 * trip);
  EXPECT_EQ(four_with("4"), trip + 3 * o);  // the core sets the pace
}

constexpr Time stream_time = G * (std::int64_t{64} << 20);

TEST(InNetwork, AStreamUsesEveryRailAndObeysTheSwitchsRate) {
  for (const char* engine : {"native", "simgrid"}) {
    const auto links = [&](const Settings& more) {
      return time_of(allreduce("64MiB", two_levels() + Settings{{"engine", engine}} + more)) / stream_time;
    };
    EXPECT_NEAR(links({}), 1.02, 0.02);
    EXPECT_NEAR(links({{"machine.rails", "2"}}), 0.51, 0.01);
    EXPECT_NEAR(links({{"machine.rail_speeds", "[1, 3]"}}), 0.255, 0.006);
    EXPECT_NEAR(links({{"machine.in_network.streaming.rate", "50Gb/s"}}), 2.04, 0.04);
    EXPECT_NEAR(links({{"machine.faults", R"([{"from": "node3", "speed": 0.5}])"}}), 2.04, 0.04);
  }
}

TEST(InNetwork, AStreamSharesALinkEvenlyWithMessages) {
  // Each node's link also carries another job's ring shift.
  const char* other_job = R"([{"workload": {"type": "ring-shift", "size": "1GiB", "steps": 1}}])";
  for (const char* engine : {"native", "simgrid"}) {
    const Result result =
        allreduce("16MiB", switches() + Settings{{"engine", engine}, {"background", other_job}});
    EXPECT_NEAR(result.time_us / *result.time_alone_us, 2, 0.1) << engine;
  }
}

TEST(InNetwork, ATreeAvoidsASlowCable) {
  const Settings slow{{"machine.faults", R"([{"from": "leaf0", "to": "spine0", "speed": 0.01}])"}};
  EXPECT_EQ(time_of(allreduce("1MiB", two_levels() + slow)), time_of(allreduce("1MiB", two_levels())));
}

TEST(InNetwork, AStreamRunsWhileTheRanksCompute) {
  const Settings overlapped{{"workload.nonblocking", "true"}, {"workload.compute", "1ms"}};
  EXPECT_EQ(time_of(allreduce("1MiB", switches() + overlapped)), o + microseconds(1000) + o);
}

TEST(InNetwork, GroupsQueueForAStreamingTreeOrFindItKept) {
  const Settings four = two_levels() + Settings{{"workload.groups", "4"},
                                                {"workload.grouping", "cyclic"},
                                                {"machine.topology.oversubscription", "1"}};
  EXPECT_NEAR(time_of(allreduce("64MiB", four)) / stream_time, 4.08, 0.08);
  EXPECT_NEAR(
      time_of(allreduce("64MiB", four + Settings{{"machine.in_network.streaming.trees", "2"}})) / stream_time,
      2.04, 0.04);
  EXPECT_NEAR(time_of(allreduce("64MiB", four + Settings{{"workload.grouping", "block"}})) / stream_time,
              1.02, 0.02);
  const Result kept = allreduce("64MiB", four + Settings{{"machine.in_network.streaming.lock", "keep"}});
  EXPECT_EQ(kept.algorithm, "in-network; rabenseifner");
  EXPECT_EQ(kept.fallback, "in-network needs a streaming tree, and other groups keep those of leaf0");
}

TEST(InNetwork, FallsBackToTheLibraryAndSaysWhy) {
  for (const auto& [settings, reason] : std::vector<std::pair<Settings, const char*>>{
           {{{"machine.in_network", "null"}}, "switches that aggregate"},
           {{{"workload.operator", "user"}}, "one of MPI's own operators"},
           {{{"machine.in_network.operators", R"(["max"])"}}, "the operator sum"},
           {{{"machine.in_network.datatypes", R"(["int32"])"}}, "can reduce float"},
           {{{"machine.in_network.streaming", "null"}}, "at most 64KiB"},
           {{{"machine.in_network.coverage", "0.75"}}, "leaf3 cannot"},
           {{{"machine.in_network.groups", "0"}}, "a free group"},
           {{{"machine.sites", "2"}, {"machine.wan", R"({"latency": "1ms", "bandwidth": "1GB/s"})"}},
            "all at one site"}}) {
    const Result result = allreduce("1MiB", two_levels() + settings);
    EXPECT_THAT(result.fallback.value_or(""), HasSubstr(reason));
    EXPECT_EQ(
        result.time_us,
        allreduce("1MiB", two_levels() + settings + Settings{{"workload.algorithm", "default"}}).time_us);
  }
}

TEST(InNetwork, IsCorrectWithScatteredRanksAndExhaustedSwitches) {
  for (const char* operation : {"barrier", "bcast", "reduce", "allreduce", "reduce-scatter", "allgather"}) {
    ScenarioSet set = scenario_of(collective_json(operation, "in-network"),
                                  two_levels() + Settings{{"machine.ranks_per_node", "2"},
                                                          {"machine.rails", "2"},
                                                          {"workload.groups", "3"},
                                                          {"workload.grouping", "random"},
                                                          {"workload.root", "2"},
                                                          {"machine.in_network.groups", "2"}});
    set.sweep("workload.size", "1000B,100KB");
    set.sweep("machine.in_network.streaming.lock", "queue,keep");
    set.sweep("workload.nonblocking", "false,true");
    for (const Result& result : verify(set)) {
      EXPECT_THAT(*result.algorithm, HasSubstr("in-network")) << operation;
      EXPECT_THAT(result.fallback.value_or(""), HasSubstr("has all its 2 in use")) << operation;
    }
  }
}

TEST(InNetwork, ServesAWholeProgramAndTheStepsOfAWideAreaCollective) {
  const Result looped = result_of(R"({"type": "program", "steps": [{"type": "loop", "times": 5, "steps": [
                                        {"type": "compute", "time": "10us"}, {"type": "collective", "operation": "allreduce"}]}]})",
                                  switches() + Settings{{"mpi.algorithms.allreduce", "in-network"}});
  EXPECT_EQ(time_of(looped), 5 * (microseconds(10) + time_of(allreduce("8B", switches()))));

  const ScenarioSet grid = scenario_of(
      collective_json("allreduce", "segmented-wide-area", "1MiB"),
      switches() + Settings{{"machine.sites", "2"},
                            {"machine.wan", R"({"latency": "1ms", "bandwidth": "1GB/s"})"},
                            {"mpi.algorithms", R"({"reduce": "in-network", "bcast": "in-network"})"}});
  EXPECT_EQ(verify(grid).at(0).steps, "reduce:in-network streaming; bcast:in-network streaming");
}

std::vector<Result> example(const std::string& name) {
  return run(ScenarioSet::load(source_path("scenarios/examples/" + name)));
}

TEST(InNetwork, EdrIsNearTheFiguresItWasFittedTo) {
  // Graham et al., 2016.
  for (const char* topology : {R"({"type": "fat-tree"})", R"({"type": "switch"})"}) {
    const Settings edr{{"machine", "null"},
                       {"machine.preset", "infiniband-edr"},
                       {"machine.nodes", "128"},
                       {"machine.topology", topology}};
    EXPECT_NEAR(allreduce("8B", edr).time_us / 2.83, 1, 0.1);
    EXPECT_NEAR(allreduce("4KiB", edr).time_us / 14.48, 1, 0.1);
  }
}

TEST(InNetwork, StreamingFollowsNvidiasCurve) {
  // The SHARP manual, 3.0.0: 8 B, and 16 KiB to 1 MiB. The first two are fitted.
  const std::array published{8.43, 15.48, 16.26, 17.62, 23.09, 33.90, 58.98, 101.53};
  const std::vector<Result> results = example("streaming.json");
  for (std::size_t index = 0; index < published.size(); ++index) {
    EXPECT_NEAR(results.at(index).time_us / published.at(index), 1, index < 2 ? 0.01 : 0.2);
  }
}

TEST(InNetwork, HdrStreamsAtNearlyTheLinksRate) {
  const Result result = allreduce("64MiB", {{"machine", "null"},
                                            {"machine.preset", "infiniband-hdr"},
                                            {"machine.nodes", "128"},
                                            {"machine.topology.type", "fat-tree"}});
  EXPECT_THAT(mebibytes(64).count() * 8 / result.time_us / 200e3,
              testing::AllOf(testing::Ge(0.9), testing::Le(1)));
}

}  // namespace
}  // namespace hopcast
