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
