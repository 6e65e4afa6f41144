#include "scenarios/tests/support.hpp"

namespace hopcast {
namespace {

/// Four leaves of eight nodes.
Settings hdr() {
  return {{"machine", "null"},
          {"machine.preset", "infiniband-hdr"},
          {"machine.nodes", "32"},
          {"machine.topology", R"({"type": "fat-tree", "radix": 16})"},
          {"workload.grouping", "cyclic"}};
}

/// Every plan that ran.
std::string verified_plans(const char* operation) {
  ScenarioSet set = scenario_of(collective_json(operation, "hybrid"), hdr());
  set.sweep("machine.in_network.groups", "3,100");
  set.sweep("machine.in_network.coverage", "0,0.25,0.75,1");
  set.sweep("workload.groups", "1,4");
  set.sweep("workload.root", is_sanitized ? "7" : "0,7");
  set.sweep("workload.size", "12B,16000004B");
  set.sweep("machine.ranks_per_node", "1,2");
  set.sweep("machine.placement", is_sanitized ? "random" : "block,random");
  std::string plans;
  for (const Result& result : verify(set)) {
    EXPECT_EQ(result.algorithm, "hybrid");
    plans += *result.tuning + "\n";
  }
  return plans;
}

TEST(Hybrid, EveryKindOfPlanIsCorrect) {
  EXPECT_THAT(verified_plans("barrier"), HasSubstr("low-latency + 8 guests"));
  for (const char* operation : {"bcast", "reduce", "allreduce"}) {
    EXPECT_THAT(verified_plans(operation),
                testing::AllOf(HasSubstr("low-latency + 8 guests"), HasSubstr("guests in "),
                               HasSubstr("% streaming + ")))
        << operation;
  }
}

/// The last key of the sweep is the algorithm, with `hybrid` first.
void expect_first_to_keep_up(const ScenarioSet& set, std::size_t algorithms) {
  const std::vector<Result> results = run(set);
  for (std::size_t point = 0; point < results.size(); point += algorithms) {
    const double best =
        std::ranges::min(std::span(results).subspan(point + 1, algorithms - 1), {}, &Result::time_us).time_us;
    EXPECT_LE(results[point].time_us, 1.02 * best) << set.describe(point);
  }
}

TEST(Hybrid, IsNeverFarBehindTheSwitchesOrTheHosts) {
  constexpr std::size_t algorithms = 6;
  ScenarioSet set = scenario_of(collective_json("allreduce", "hybrid"), hdr());
  set.sweep("machine.in_network.coverage", "0,0.25,0.75,1");
  set.sweep("workload.groups", "1,2,8");
  set.sweep("workload.grouping", "block,cyclic");
  set.sweep("workload.size", R"({"from": "8B", "to": "16MiB", "factor": 8})");
  set.sweep("workload.algorithm", "hybrid,in-network,default,ring,rabenseifner,recursive-doubling");
  expect_first_to_keep_up(set, algorithms);
}

// On crowded nodes and a tapered tree, the cost model alone misjudges the hosts.
TEST(Hybrid, KeepsUpWithItsPartsWhereTheFormulasAreRough) {
  constexpr std::size_t algorithms = 5;
  ScenarioSet set = scenario_of(collective_json("allreduce", "hybrid"),
                                hdr() + Settings{{"machine.nodes", "12"},
                                                 {"machine.ranks_per_node", "12"},
                                                 {"machine.topology.radix", "6"},
                                                 {"machine.topology.oversubscription", "2"},
                                                 {"machine.in_network.coverage", "0.5"}});
  set.sweep("workload.operation", "allreduce,reduce,bcast");
  set.sweep("workload.groups", "1,4");
  set.sweep("workload.size", is_sanitized ? "64KiB" : "1KiB,64KiB,4MiB");
  set.sweep("workload.algorithm", "hybrid,in-network,default,node-aware,double-binary-tree");
  expect_first_to_keep_up(set, algorithms);
}

TEST(Hybrid, RunsUnderARuleThatNamesIt) {
  const Settings crowded =
      hdr() + Settings{{"machine.ranks_per_node", "4"}, {"machine.in_network.coverage", "0"}};
  const Settings ruled = {{"workload.algorithm", "null"},
                          {"mpi.rules.allreduce", R"([{"algorithm": "hybrid"}])"}};
  const std::string json = collective_json("allreduce", "hybrid", "1KiB");
  EXPECT_EQ(time_of(json, crowded + ruled), time_of(json, crowded));
}

TEST(Hybrid, KeepsUpAsANonblockingCallAndInOverlappingGroups) {
  const Settings crowded = hdr() + Settings{{"machine.nodes", "8"}, {"machine.ranks_per_node", "4"}};
  for (const Settings& call :
       {Settings{{"workload.nonblocking", "true"}, {"machine.in_network.coverage", "0"}},
        Settings{{"workload.grouping", "null"},
                 {"workload.root", "2"},
                 {"workload.subgroups", R"([{"ranks": "0-7"}, {"ranks": "4-31"}, {"ranks": [9, 3, 0]}])"}}}) {
    ScenarioSet set = scenario_of(collective_json("bcast", "hybrid"), crowded + call);
    set.sweep("workload.size", "64KiB,1MiB");
    set.sweep("workload.algorithm", "hybrid,in-network,default");
    expect_first_to_keep_up(set, 3);
  }
}

TEST(Hybrid, GainsNothingByEscapingACorrection) {
  const Settings plain = hdr() + Settings{{"machine.nodes", "8"}, {"machine.in_network.coverage", "0"}};
  const Result first = run(scenario_of(collective_json("allreduce", "hybrid", "1MiB"), plain)).front();
  const Settings corrected = {
      {"mpi.corrections", R"([{"operation": "allreduce", "algorithm": "rabenseifner", "ranks": "own-nodes",
                               "host_work": 1.01}])"}};
  ASSERT_THAT(first.steps.value_or(""), HasSubstr("rabenseifner"));
  EXPECT_EQ(time_of(collective_json("allreduce", "hybrid", "1MiB"), plain + corrected),
            time_of(collective_json("allreduce", "rabenseifner", "1MiB"), plain + corrected));
}

TEST(Hybrid, IsAFifthAheadWithScarceTreesAndWithPartialCoverage) {
  for (const Settings& scarce :
       {Settings{{"workload.groups", "8"}, {"machine.nodes", "128"}, {"machine.topology.radix", "32"}},
        Settings{{"machine.in_network.coverage", "0.75"}}}) {
    const auto time = [&scarce](const char* algorithm) {
      return time_of(collective_json("allreduce", algorithm, "16MiB"), hdr() + scarce);
    };
    const Time hybrid = time("hybrid");
    for (const char* other : {"in-network", "ring", "segmented-ring", "rabenseifner", "recursive-doubling",
                              "double-binary-tree"}) {
      EXPECT_LE(hybrid / time(other), 0.8) << other;
    }
  }
}

}  // namespace
}  // namespace hopcast
