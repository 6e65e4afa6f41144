#include "protocols/collectives/algorithms.hpp"
#include "scenarios/tests/support.hpp"

namespace hopcast {
namespace {

constexpr int ranks = 15;

/// Of 2, 9 and 4 ranks.
Settings unequal_sites() {
  return {{"machine.sites",
           R"([{"nodes": 2}, {"nodes": 3, "ranks_per_node": 3}, {"nodes": 2, "ranks_per_node": 2}])"},
          {"machine.wan", R"({"latency": "10ms", "bandwidth": "1GB/s"})"}};
}

std::vector<std::string> operations_with(std::string_view algorithm) {
  std::vector<std::string> names;
  for (const Algorithm& each : algorithms()) {
    if (each.name == algorithm) {
      names.emplace_back(name_of(each.operation));
    }
  }
  return names;
}

ScenarioSet everywhere(const std::string& operation, std::string_view algorithm) {
  ScenarioSet set = scenario_of(collective_json(operation, algorithm, "600B"), unequal_sites());
  set.sweep("machine.placement", "block,cyclic,random");
  set.sweep("workload.root", "0,6,14");
  set.sweep("workload.operator", "sum,non-commutative");
  return set;
}

TEST(WideArea, EveryOperationIsCorrectAndTakesOneLatency) {
  EXPECT_EQ(operations_with("wide-area").size(), collective_names.size());
  for (const std::string& operation : operations_with("wide-area")) {
    for (const Result& result : verify(everywhere(operation, "wide-area"))) {
      EXPECT_EQ(result.algorithm, "wide-area") << operation;
      EXPECT_EQ(result.fallback, std::nullopt) << operation;
      EXPECT_NEAR(time_of(result) / wan_latency, 1, 0.02) << operation;
    }
  }
}

TEST(WideArea, NoChainCrossesTwiceHoweverLateARankIs) {
  for (const std::string& operation : operations_with("wide-area")) {
    ScenarioSet set = everywhere(operation, "wide-area");
    set.sweep("noise.skew", "0s,1s");
    for (const Result& result : run(set)) {
      EXPECT_EQ(result.wan_hops, 1) << operation;
    }
  }
}

TEST(WideArea, OnlyWhatAnotherSiteNeedsCrosses) {
  constexpr int pairs_across = ranks * ranks - (2 * 2 + 9 * 9 + 4 * 4);
  for (const auto& [operation, blocks] : {std::pair("barrier", 0),
                                          {"bcast", 2},
                                          {"reduce", 2},
                                          {"allreduce", 3 * 2},
                                          {"reduce-scatter", 2},
                                          {"reduce-scatter-block", 2 * ranks},
                                          {"gather", ranks - 9},
                                          {"scatter", ranks - 9},
                                          {"allgather", 2 * ranks},
                                          {"alltoall", pairs_across},
                                          {"scan", 2 + 1}}) {
    const Result result = result_of(collective_json(operation, "wide-area", "600B"),
                                    unequal_sites() + Settings{{"workload.root", "6"}});
    EXPECT_EQ(result.wan_bytes, Bytes(600) * blocks) << operation;
  }
}

TEST(WideArea, ABcastCrossesOnceToEachOtherSiteOfItsGroup) {
  for (const auto& [members, other_sites] : {std::pair("2-10", 0), {"14,3,12,4", 1}, {"5,0,13,1,7", 2}}) {
    const Result result = result_of(
        collective_json("bcast", "wide-area", "1MiB"),
        unequal_sites() + Settings{{"workload.subgroups", fmt::format(R"([{{"ranks": "{}"}}])", members)}});
    EXPECT_EQ(result.wan_bytes, mebibytes(other_sites));
    EXPECT_EQ(result.fallback.value_or(""), other_sites == 0 ? "wide-area needs several sites" : "");
  }
}

TEST(WideArea, SegmentedFormsAreCorrect) {
  for (const std::string& operation : operations_with("segmented-wide-area")) {
    ScenarioSet set = everywhere(operation, "segmented-wide-area");
    set.set("workload.segment", is_sanitized ? "140B" : "12B");
    set.sweep("machine.wan.bandwidth", "1GB/s,1KB/s");  // only slow links have segments relayed
    for (const Result& result : verify(set)) {
      EXPECT_EQ(result.algorithm, "segmented-wide-area") << operation;
    }
  }
}

TEST(WideArea, RelayedSegmentsUseEveryLink) {
  // Among five sites the root's four links each carry a quarter, and in an allreduce each link two fifths.
  const Settings five{{"machine.sites", "5"},
                      {"machine.nodes", "10"},
                      {"machine.wan", R"({"latency": "10ms", "bandwidth": "10MB/s"})"}};
  for (const auto& [operation, share] : {std::pair("bcast", 0.25), {"reduce", 0.25}, {"allreduce", 0.4}}) {
    const Time whole = time_of(collective_json(operation, "wide-area", "100MB"), five);
    EXPECT_NEAR(whole / seconds(10), 1, 0.01) << operation;
    EXPECT_NEAR(time_of(collective_json(operation, "segmented-wide-area", "100MB"),
                        five + Settings{{"workload.segment", "64KiB"}}) /
                    whole,
                share, 0.01)
        << operation;
  }
}

TEST(WideArea, StepsWithinASiteFollowTheUsersChoice) {
  const std::string allreduce = collective_json("allreduce", "wide-area");
  const Settings across_sites{{"mpi.rules.bcast", R"([{"several_sites": true, "algorithm": "wide-area"}])"}};
  EXPECT_THAT(*result_of(allreduce, unequal_sites() + across_sites).steps, HasSubstr("bcast:node-aware"));
  EXPECT_THAT(*result_of(allreduce, unequal_sites() + Settings{{"mpi.algorithms.bcast", "linear"}}).steps,
              testing::AllOf(HasSubstr("bcast:linear"), testing::Not(HasSubstr("bcast:node-aware"))));
}

}  // namespace
}  // namespace hopcast
