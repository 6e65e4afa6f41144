#include <regex>

#include "scenarios/tests/support.hpp"
#include "scenarios/tuning/tuner.hpp"

namespace hopcast {
namespace {

using testing::Contains;

/// As Open MPI reads it.
std::string numbers_in(const std::string& file) {
  return std::regex_replace(std::regex_replace(file, std::regex("#.*"), ""), std::regex(R"(\s+)"), " ");
}

TEST(RulesFile, StartsAtZeroMergesNeighboursAndHandsTheUntriedBack) {
  const OpenMpiChoice doubling{3, "recursive-doubling"};
  const std::string file = open_mpi_rules_file({{Collective::allreduce, 4, kibibytes(8), {6, "rabenseifner"}},
                                                {Collective::allreduce, 4, Bytes(8), doubling},
                                                {Collective::allreduce, 4, Bytes(64), doubling}});
  EXPECT_EQ(numbers_in(file), " 1 2 3 1 1 0 0 0 0 4 3 0 3 0 0 8192 6 0 0 16385 0 0 0 5 1 0 0 0 0 ");
  EXPECT_THAT(file, Not(HasSubstr("commute")));
}

TEST(RulesFile, CountsAllTheBlocksAndGivesSegmentsAndChains) {
  EXPECT_THAT(numbers_in(open_mpi_rules_file({{Collective::alltoall, 6, Bytes(8), {3, "bruck"}},
                                              {Collective::alltoall, 6, Bytes(100), {2, "pairwise"}}})),
              HasSubstr(" 6 3 0 3 0 0 600 2 0 0 1206 0 0 0 "));
  const std::string chain =
      open_mpi_rules_file({{Collective::reduce, 6, mebibytes(1), {2, "chain", {kibibytes(8), 4}}}});
  EXPECT_THAT(numbers_in(chain),
              AllOf(testing::StartsWith(" 1 11 "), HasSubstr(" 6 3 0 0 0 0 1048576 2 4 8192 ")));
  EXPECT_THAT(chain, HasSubstr("does not commute"));
}

TEST(RulesFile, HasNoSectionWithoutARule) {
  const std::string file = open_mpi_rules_file({{Collective::gather, 4, Bytes(8)}});
  EXPECT_EQ(numbers_in(file), " 0 ");
  EXPECT_THAT(file, AllOf(HasSubstr("--mca coll ^han"), Not(HasSubstr("plain datatypes"))));
}

TEST(RulesFile, NeverGoesByASizeThatRanksCanDisagreeOn) {
  for (const Collective operation : {Collective::allgather, Collective::gather, Collective::scatter}) {
    const std::string file = open_mpi_rules_file({{operation, 4, Bytes(64), {2}},
                                                  {operation, 4, Bytes(128), {2}},
                                                  {operation, 8, Bytes(64), {2}},
                                                  {operation, 8, Bytes(128), {3}}});
    EXPECT_THAT(numbers_in(file), testing::EndsWith(" 4 1 1 0 0 0 0 4 1 0 2 0 0 8 1 0 0 0 0 9 1 0 0 0 0 "));
    EXPECT_THAT(file, HasSubstr("plain datatypes"));
  }
}

TEST(OpenMpiChoices, AreOurAlgorithmsAndNeverThoseForTwoRanks) {
  for (const Collective operation : open_mpi_operations()) {
    for (const OpenMpiChoice& choice : open_mpi_choices(operation, 2, mebibytes(1), true)) {
      EXPECT_THAT(choice.tuning.not_among(find_algorithm(operation, choice.algorithm).takes),
                  testing::IsEmpty());
      EXPECT_NE(choice.algorithm, "two-ranks");
    }
    for (const OpenMpiChoice& choice : open_mpi_choices(operation, 2, mebibytes(1), false)) {
      EXPECT_FALSE(needs_commutative({operation, 2, mebibytes(1), choice}));
    }
  }
}

// With only a latency, a linear barrier takes two at any scale. Open MPI has it for 4 ranks, and for 256 a
// tree, which takes 8 up and 8 down.
TEST(Tune, GivesTheGainOverTheLibrarysChoice) {
  ScenarioSet set = scenario_of(R"({"type": "collective", "operation": "barrier"})",
                                {{"machine.loggp", R"({"L": "1us", "o": 0, "g": 0, "G": 0})"}});
  set.sweep("machine.nodes", "256,4");
  const TuningResult result = tune(set, 2);
  ASSERT_EQ(result.calls.size(), 2);
  EXPECT_EQ(result.calls[0].rule.choice.id, 0);
  EXPECT_EQ(result.calls[1].by_default.algorithm, "tree");
  EXPECT_DOUBLE_EQ(result.calls[1].by_default.time_us, 16);
  EXPECT_DOUBLE_EQ(result.calls[1].best.time_us, 2);
  EXPECT_THAT(result.notes, Contains(HasSubstr("openmpi-4.1")));
}

TuningResult tuned_on_8_nodes(const char* operation, const char* sizes, const char* loggp,
                              Datatypes datatypes) {
  ScenarioSet set = scenario_of(collective_json(operation, "default"), {{"machine.loggp", loggp}});
  set.sweep("machine.nodes", "8");
  set.sweep("workload.size", sizes);
  return tune(set, 1, {}, datatypes);
}

// With only a latency, a linear gather takes one. Open MPI has a binomial tree for 8 ranks, which takes
// three.
TEST(Tune, LeavesAGatherToTheLibraryUnlessDatatypesArePlain) {
  const char* latency = R"({"L": "1us", "o": 0, "g": 0, "G": 0})";
  const TuningResult any = tuned_on_8_nodes("gather", "8,64", latency, Datatypes::any);
  EXPECT_EQ(numbers_in(any.rules_file()), " 0 ");
  EXPECT_DOUBLE_EQ(any.calls.at(1).best.time_us, 3);
  EXPECT_THAT(any.notes, Contains(HasSubstr("no rules for gather:")));

  const TuningResult plain = tuned_on_8_nodes("gather", "8,64", latency, Datatypes::plain);
  EXPECT_THAT(numbers_in(plain.rules_file()), HasSubstr(" 8 1 0 1 0 0 9 "));
  EXPECT_DOUBLE_EQ(plain.calls.at(1).best.time_us, 1);
  EXPECT_THAT(plain.notes, Contains(HasSubstr("all sizes of gather:")));
}

// For small blocks Open MPI's scatter is a tree, which pays the long latency three times, and a linear one
// once.
TEST(Tune, ReportsTheOneChoiceThatTheFileMakesForAllSizes) {
  const TuningResult result = tuned_on_8_nodes(
      "scatter", "8:1M:x8", R"({"L": "5us", "o": "100ns", "g": 0, "G": "1ns/B"})", Datatypes::plain);
  const OpenMpiChoice choice = result.calls.front().rule.choice;
  EXPECT_NE(choice.id, 0);
  for (const Tuned& call : result.calls) {
    EXPECT_EQ(call.best.algorithm, choice.algorithm);
    EXPECT_LE(call.best.time_us, 1.01 * call.by_default.time_us);
  }
  EXPECT_THAT(numbers_in(result.rules_file()), HasSubstr(fmt::format(" 8 1 0 {} 0 0 9 ", choice.id)));
}

// With only a bandwidth, a whole message leaves some rank at least three times, and a cut one less than
// twice.
TEST(Tune, CutsABroadcastOnlyIfDatatypesArePlain) {
  const char* bandwidth = R"({"L": 0, "o": 0, "g": 0, "G": "1ns/B"})";
  const TuningResult any = tuned_on_8_nodes("bcast", "1000000", bandwidth, Datatypes::any);
  EXPECT_GT(any.calls.at(0).best.time_us, 2990);
  EXPECT_THAT(any.notes, Contains(HasSubstr("splits a bcast")));
  EXPECT_LT(tuned_on_8_nodes("bcast", "1000000", bandwidth, Datatypes::plain).calls.at(0).best.time_us, 2000);
}

// With only a bandwidth, a pipelined reduce takes about one vector's time, and the safe algorithms at least
// 7/4.
TEST(Tune, AssumesNothingOfOperatorsAndDatatypesUnlessItIsTold) {
  for (const char* operation : {"allreduce", "reduce", "reduce-scatter"}) {
    const TuningResult result =
        tuned_on_8_nodes(operation, "64K,1M", R"({"L": 0, "o": 0, "g": 0, "G": "1ns/B"})", Datatypes::plain);
    EXPECT_FALSE(std::ranges::any_of(result.calls, needs_commutative, &Tuned::rule)) << operation;
    EXPECT_THAT(result.notes, Contains(HasSubstr("workload.operator=sum")));
  }
  ScenarioSet sums = scenario_of(
      collective_json("reduce", "default", "1MiB"),
      {{"machine.loggp", R"({"L": 0, "o": 0, "g": 0, "G": "1ns/B"})"}, {"workload.operator", "sum"}});
  sums.sweep("machine.nodes", "8");
  sums.sweep("workload.size", "1M");
  EXPECT_EQ(tune(sums).calls.at(0).best.algorithm, "pipeline");
  EXPECT_TRUE(needs_plain_datatypes({Collective::allreduce, 8, mebibytes(1), {4, "ring"}}));
}

TEST(Tune, RefusesWhatARuleCannotTellApart) {
  const auto tuning = [](const Settings& settings) {
    return refusal([&] { tune(scenario_of(collective_json("bcast", "default"), settings)); });
  };
  EXPECT_THAT(tuning({{"sweep.machine.rails", "1,2"}}), HasSubstr("choose one machine.rails"));
  EXPECT_THAT(tuning({{"sweep.machine.nodes", "2,4"}, {"sweep.machine.ranks_per_node", "1,2"}}),
              HasSubstr("4 ranks"));
  EXPECT_THAT(tuning({{"workload.operation", "scan"}}), HasSubstr("no rules for \"scan\""));
  EXPECT_THAT(tuning({{"workload.nonblocking", "true"}}), HasSubstr("workload.nonblocking"));
}

}  // namespace
}  // namespace hopcast
