#include "scenarios/tests/support.hpp"

namespace hopcast {
namespace {

constexpr const char* collective = R"({"type": "collective", "operation": "allreduce"})";

struct Pick {
  const char* library;
  const char* operation;
  int ranks;
  const char* size;
  const char* algorithm;
  const char* tuning = "";
};

TEST(Libraries, ChooseAsTheirSourcesSay) {
  // Read off the sources that each library's file names, on both sides of a threshold where it has one.
  for (const Pick& pick :
       std::vector<Pick>{{"openmpi-4.1", "allreduce", 8, "8188", "recursive-doubling"},
                         {"openmpi-4.1", "allreduce", 8, "8K", "rabenseifner"},
                         {"openmpi-4.1", "allreduce", 128, "8", "reduce-bcast"},
                         {"openmpi-4.1", "allreduce", 2, "128K", "ring"},
                         {"openmpi-4.1", "allreduce", 16, "8", "recursive-doubling"},
                         {"openmpi-4.1", "allreduce", 32, "128", "rabenseifner"},
                         {"openmpi-4.1", "bcast", 16, "4095", "knomial", "radix=4"},
                         {"openmpi-4.1", "bcast", 16, "4K", "binomial", "nearest-first"},
                         {"openmpi-4.1", "bcast", 17, "1M", "scatter-allgather"},
                         {"openmpi-4.1", "bcast", 4, "1M", "chain", "radix=1"},
                         {"openmpi-4.1", "allgather", 12, "8", "bruck", "radix=2"},
                         {"openmpi-4.1", "allgather", 32, "1K", "neighbour-exchange"},
                         {"openmpi-4.1", "allgather", 33, "1K", "ring"},
                         {"openmpi-4.1", "alltoall", 32, "511", "bruck", "radix=2"},
                         {"openmpi-4.1", "alltoall", 32, "512", "linear"},
                         {"openmpi-4.1", "reduce", 3, "4", "linear"},
                         {"openmpi-4.1", "barrier", 4, "0", "linear"},
                         {"openmpi-4.1", "barrier", 256, "0", "tree"},
                         {"openmpi-4.1", "gather", 4, "256K", "linear-sync"},
                         {"openmpi-4.1", "scatter", 64, "512", "linear-nonblocking"},
                         {"openmpi-4.0", "allreduce", 8, "9996", "recursive-doubling"},
                         {"openmpi-4.0", "allreduce", 8, "10000", "ring"},
                         {"openmpi-4.0", "allreduce", 8, "8M", "ring"},
                         {"openmpi-4.0", "allreduce", 8, "9M", "segmented-ring", "segment=1MiB"},
                         {"openmpi-4.0", "bcast", 16, "2K", "split-binary-tree", "segment=1KiB"},
                         {"openmpi-4.0", "bcast", 16, "1M", "pipeline", "segment=8KiB"},
                         {"openmpi-4.0", "bcast", 16, "16M", "pipeline", "segment=128KiB"},
                         {"openmpi-4.0", "reduce", 16, "256K", "binary-tree", "segment=32KiB radix=2"},
                         {"openmpi-4.0", "alltoall", 13, "199", "bruck", "radix=2"},
                         {"openmpi-4.0", "alltoall", 12, "199", "linear"},
                         {"mpich", "allreduce", 2, "8", "recursive-doubling"},
                         {"mpich", "allreduce", 2, "12", "rabenseifner"},
                         {"mpich", "allreduce", 16, "60", "recursive-doubling"},
                         {"mpich", "bcast", 8, "12288", "binomial"},
                         {"mpich", "bcast", 8, "512K", "scatter-allgather"},
                         {"mpich", "bcast", 9, "12289", "scatter-ring-allgather"},
                         {"mpich", "allgather", 10, "8191", "bruck", "radix=2"},
                         {"mpich", "allgather", 10, "8K", "ring"},
                         {"mpich", "alltoall", 8, "32K", "scattered", "window=32"},
                         {"mpich", "alltoall", 8, "32769", "pairwise"}}) {
    const Result result = result_of(collective, {{"mpi.library", pick.library},
                                                 {"workload.operation", pick.operation},
                                                 {"machine.nodes", std::to_string(pick.ranks)},
                                                 {"workload.size", pick.size}});
    SCOPED_TRACE(fmt::format("{} {} {} {}", pick.library, pick.operation, pick.ranks, pick.size));
    EXPECT_EQ(result.algorithm, pick.algorithm);
    EXPECT_EQ(result.tuning.value_or(""), pick.tuning);
  }
}

TEST(Libraries, MpichComposesAcrossNodesUnlessTheOperatorDoesNotCommute) {
  Settings settings{{"machine.nodes", "4"}, {"machine.ranks_per_node", "4"}};
  const Result result = result_of(collective, settings);
  EXPECT_EQ(result.algorithm, "node-aware");
  EXPECT_THAT(*result.steps, AllOf(HasSubstr("reduce:binomial"), HasSubstr("allreduce:recursive-doubling"),
                                   HasSubstr("bcast:binomial")));
  settings.emplace_back("workload.operator", "non-commutative");
  EXPECT_EQ(result_of(collective, settings).algorithm, "recursive-doubling");
}

TEST(Libraries, EveryChoiceOfEachIsProvedCorrect) {
  ScenarioSet set = scenario_of(collective, {{"machine.ranks_per_node", "2"}});
  set.sweep("mpi.library", "mpich,openmpi-4.0,openmpi-4.1");
  set.sweep("workload.operation",
            "barrier,bcast,reduce,allreduce,scan,reduce-scatter,reduce-scatter-block,gather,gatherv,scatter,"
            "scatterv,allgather,allgatherv,alltoall,alltoallv");
  set.sweep("machine.nodes", "1,3,8");
  set.sweep("workload.size", "1,20000,1M");
  set.sweep("workload.operator", "sum,non-commutative");
  EXPECT_EQ(verify(set).size(), set.size());
}

TEST(Choice, TheWorkloadComesBeforeForcedAlgorithmsThoseBeforeRulesAndThoseBeforeTheLibrary) {
  Settings settings{{"machine.nodes", "8"}};
  const auto after = [&](const char* key, const char* value) {
    settings.emplace_back(key, value);
    return result_of(collective, settings).algorithm;
  };
  EXPECT_EQ(after("mpi.rules.allreduce", R"({"ranks_below": 8, "algorithm": "linear"})"),
            "recursive-doubling");
  EXPECT_EQ(after("mpi.rules.allreduce.ranks_below", "9"), "linear");
  EXPECT_EQ(after("mpi.algorithms.allreduce", "ring"), "ring");
  EXPECT_EQ(after("workload.algorithm", "rabenseifner"), "rabenseifner");
  EXPECT_EQ(after("workload.algorithm", "default"), "recursive-doubling");
  EXPECT_THAT(refusal([&] { after("mpi.rules.allreduce.algorithm", "bruck"); }),
              HasSubstr("mpi.rules.allreduce: allreduce has no algorithm \"bruck\""));
}

TEST(Choice, AForcedAlgorithmHoldsInsideAnother) {
  const Result result = result_of(collective, {{"machine.ranks_per_node", "2"},
                                               {"workload.algorithm", "node-aware"},
                                               {"mpi.algorithms.allreduce", "ring"}});
  EXPECT_THAT(*result.steps, HasSubstr("allreduce:ring"));
}

TEST(Choice, ARuleCanReviseTheLibrarysChoiceAndItsFallbackIsNamed) {
  const Result result = result_of(
      collective, {{"workload.operator", "non-commutative"},
                   {"mpi.rules.allreduce", R"({"instead_of": "recursive-doubling", "algorithm": "ring"})"}});
  EXPECT_EQ(result.fallback, "ring needs a commutative operator");
}

TEST(Choice, ForcedHardwareRunsOnlyAmongTheLeaders) {
  for (const std::string operation : {"barrier", "bcast"}) {
    const ScenarioSet set = scenario_of(collective, {{"machine.ranks_per_node", "3"},
                                                     {"machine.multicast", "true"},
                                                     {"workload.operation", operation},
                                                     {"mpi.algorithms." + operation, "hardware"}});
    const Result result = verify(set).at(0);
    EXPECT_THAT(*result.steps, AllOf(HasSubstr(operation + ":hardware"), HasSubstr("bcast:binomial")));
    EXPECT_EQ(result.fallback, std::nullopt);
  }
}

TEST(Choice, TheResultNamesAFallbackAndAKeyWithoutEffect) {
  const Result result = result_of(
      collective,
      {{"workload.algorithm", "ring"}, {"workload.operator", "non-commutative"}, {"workload.radix", "3"}});
  EXPECT_EQ(result.algorithm, "recursive-doubling");
  EXPECT_EQ(result.fallback, "ring needs a commutative operator");
  EXPECT_THAT(result.notes, testing::Contains(HasSubstr("takes no radix")));
}

TEST(Groups, RunAtOnce) {
  const Settings eight{{"machine.nodes", "8"}};
  const auto with = [&](const char* keys) {
    return result_of(fmt::format(R"({{"type": "collective", "operation": "bcast", "size": 1, {}}})", keys),
                     eight);
  };
  EXPECT_EQ(time_of(with(R"("groups": 2, "grouping": "random")")), 2 * eager_time(Bytes(1)));
  EXPECT_EQ(with(R"("groups": 3, "grouping": "cyclic")").messages, 8 - 3);
  EXPECT_EQ(with(R"("subgroups": [{"ranks": [7, 2]}, {"ranks": "0-2,7"}], "root": 1)").messages, 1 + 3);
  EXPECT_THAT(refusal([&] { with(R"("subgroups": {"ranks": "6-8"})"); }),
              HasSubstr("subgroups[0]: a rank is 8"));
  EXPECT_THAT(refusal([&] { with(R"("groups": 4, "root": 2)"); }), HasSubstr("of a group are 0 to 1"));
}

TEST(VariableCounts, MoveWhatTheListSays) {
  const auto bytes = [](const char* operation, const char* sizes) {
    return result_of(collective,
                     {{"machine.nodes", "3"}, {"workload.operation", operation}, {"workload.sizes", sizes}})
        .bytes.count();
  };
  EXPECT_EQ(bytes("gatherv", "[1, 20, 300]"), 320);
  EXPECT_EQ(bytes("allgatherv", "[1, 20]"), 2 * 22);
  EXPECT_EQ(bytes("alltoallv", "[1, 20, 300]"), 3 * 320);
  EXPECT_EQ(bytes("alltoallv", "[9, 1, 2, 3, 9, 4, 5, 6, 9]"), 21);
  EXPECT_THAT(refusal([&] { bytes("gather", "[1, 2]"); }), HasSubstr("takes no \"sizes\""));
}

double qsnet_time(const char* workload, Settings settings) {
  settings.insert(settings.begin(),
                  {{"machine", "null"}, {"machine.preset", "qsnet-ii"}, {"mpi.striping", "even"}});
  return result_of(workload, settings).time_us;
}

TEST(QsNet, TwoRailsDoubleAStreamUnlessTheyShareOneBus) {
  constexpr const char* stream = R"({"type": "stream", "size": "1MiB"})";
  const double one_rail = qsnet_time(stream, {});
  EXPECT_GT(one_rail / qsnet_time(stream, {{"machine.rails", "2"}}), 1.9);
  EXPECT_NEAR(one_rail / qsnet_time(stream, {{"machine.rails", "2"}, {"machine.node.bus.shared", "true"}}), 1,
              0.01);
  // A rail that is slower, but still as fast as its bus, carries as much.
  EXPECT_GT(
      one_rail / qsnet_time(stream, {{"machine.rail_speeds", "[1, 0.75]"}, {"mpi.striping", "weighted"}}),
      1.9);
  EXPECT_EQ(qsnet_time(R"({"type": "ping-pong"})", {{"machine.rails", "2"}}),
            qsnet_time(R"({"type": "ping-pong"})", {}));
  EXPECT_LT(qsnet_time(stream, {{"machine.rail_speeds", "[1, 0.25]"}, {"mpi.striping", "weighted"}}),
            0.6 * qsnet_time(stream, {{"machine.rail_speeds", "[1, 0.25]"}}));
}

}  // namespace
}  // namespace hopcast
