#include "protocols/runtime/deadlock.hpp"
#include "scenarios/programs/peers.hpp"
#include "scenarios/tests/support.hpp"

namespace hopcast {
namespace {

Result program(const std::string& steps, int nodes = 2, Settings settings = {}) {
  settings.emplace_back("machine.nodes", std::to_string(nodes));
  return result_of(fmt::format(R"({{"type": "program", "steps": [{}]}})", steps), settings);
}

std::string error(const std::string& steps, int nodes = 2, const Settings& settings = {}) {
  return refusal([&] { program(steps, nodes, settings); });
}

TEST(Program, LoopsOverStepsOnChosenRanks) {
  const Result result = program(R"(
    {"type": "loop", "times": 5, "steps": [
      {"type": "compute", "time": "3us", "ranks": 0},
      {"type": "send", "to": "r+1", "ranks": "even"},
      {"type": "recv", "from": "any", "ranks": "odd"},
      {"type": "send", "to": 0, "tag": 7, "ranks": "last"},
      {"type": "recv", "from": "last", "tag": "any", "ranks": [0]}]})");
  EXPECT_EQ(time_of(result), 5 * (microseconds(3) + 2 * eager_time(word)));
  EXPECT_EQ(result.messages, 10);
}

TEST(Program, StepsOfSingleRanksKeepTheirOrderAmongCommonOnes) {
  // A token passes along the ranks. Each has two steps of its own, with one of all ranks between them.
  constexpr int ranks = 100;
  std::string receives;
  std::string sends;
  for (int rank = 1; rank < ranks; ++rank) {
    receives += fmt::format(R"({{"type": "recv", "from": "r-1", "ranks": {}}},)", rank);
    sends += fmt::format(R"(,{{"type": "loop", "times": 1, "ranks": {}, "steps": [
                                {{"type": "send", "to": "r+1", "ranks": "even"}},
                                {{"type": "send", "to": "r+1", "ranks": "odd"}}]}})",
                         rank - 1);
  }
  const Result result = program(receives + R"({"type": "compute", "time": "3us"})" + sends, ranks);
  EXPECT_EQ(time_of(result), ranks * microseconds(3) + (ranks - 1) * eager_time(word));
  EXPECT_EQ(result.messages, ranks - 1);
}

TEST(Program, ATestBetweenComputationsStartsTheRead) {
  const std::string steps = R"(
    {{"type": "isend", "to": 1, "size": "1MiB", "ranks": 0}}, {{"type": "irecv", "from": 0, "size": "1MiB", "ranks": 1}},
    {{"type": "compute", "time": "200us", "ranks": 1}}, {}
    {{"type": "compute", "time": "200us", "ranks": 1}}, {{"type": "wait"}})";
  const auto time = [&](const char* between) {
    return time_of(program(fmt::format(fmt::runtime(steps), between)));
  };
  const Time fin = L + o;
  EXPECT_EQ(time(""), microseconds(400) + 3 * o + 2 * L + streaming(mebibytes(1)) + fin);
  EXPECT_EQ(time(R"({"type": "test"},)"), microseconds(400) + 3 * o + fin);
}

TEST(Program, RunsCollectivesAmongAStepsRanks) {
  const Result result = program(R"({"type": "collective", "operation": "allreduce", "ranks": "even"})", 8,
                                {{"mpi.algorithms.allreduce", "recursive-doubling"}});
  EXPECT_EQ(time_of(result), 2 * eager_time(word));
  EXPECT_EQ(result.messages, 4 * 2);
  EXPECT_EQ(result.algorithm, "recursive-doubling");
}

TEST(Program, HasOneSidedSteps) {
  const std::string locked = R"({"type": "loop", "times": 1, "ranks": 0, "steps": [
    {"type": "lock", "target": 1}, {"type": "put", "target": 1}, {"type": "unlock", "target": 1}]})";
  EXPECT_EQ(time_of(program(locked)), 6 * o + 6 * L + streaming(word));
  const Result exchange = program(R"({"type": "post", "origin": "r-1"}, {"type": "start", "target": "r+1"},
    {"type": "get", "target": "r+1"}, {"type": "complete"}, {"type": "win-wait"})",
                                  5);
  EXPECT_EQ(exchange.messages, 5);
  EXPECT_EQ(exchange.control_messages, 5 * 2);
}

TEST(Program, FindsNeighboursOnAGrid) {
  const std::string steps =
      R"({"type": "sendrecv", "to": ["x+1", "Y + 1", "x+1 y+1"], "from": ["x-1", "y-1", "x-1 y-1"]})";
  EXPECT_EQ(program(steps, 12, {{"workload.grid", "[4, 0]"}}).messages, 3 * 12);
  EXPECT_EQ(program(steps, 12, {{"workload.grid", "[4, 0]"}, {"workload.periodic", "false"}}).messages,
            3 * 3 + 4 * 2 + 3 * 2);
  EXPECT_EQ(program(R"({"type": "sendrecv", "to": "r^1", "from": "r^1"})", 5).messages, 4);
}

TEST(RankGrid, FillsFreeExtentsEvenly) {
  const auto settled = [](std::vector<int> extents, int ranks) {
    RankGrid grid;
    grid.extents = std::move(extents);
    grid.settle(ranks);
    return grid.extents;
  };
  // The examples of MPI_Dims_create in the MPI standard.
  EXPECT_THAT(settled({0, 0}, 6), ElementsAre(3, 2));
  EXPECT_THAT(settled({0, 0}, 7), ElementsAre(7, 1));
  EXPECT_THAT(settled({0, 3, 0}, 6), ElementsAre(2, 3, 1));
  EXPECT_THAT(refusal([&] { settled({0, 3, 0}, 7); }), HasSubstr("does not fit 7 ranks"));
  EXPECT_THAT(settled({0, 0}, 72), ElementsAre(9, 8));
}

TEST(Program, SaysWhatIsWrongAndWhere) {
  EXPECT_THAT(
      error(R"({"type": "wait"}, {"type": "loop", "times": 2, "steps": [{"type": "send", "to": "x+1"}]})"),
      AllOf(HasSubstr("steps[1]"), HasSubstr("steps[0]"), HasSubstr("needs workload.grid")));
  EXPECT_THAT(error(R"({"type": "send", "to": 2})"), HasSubstr("the ranks are 0 to 1"));
  EXPECT_THAT(error(R"({"type": "send", "to": "any"})"), HasSubstr("only a receive"));
  EXPECT_THAT(error(R"({"type": "send", "to": "left"})"), HasSubstr("a peer is a rank"));
  EXPECT_THAT(error(R"({"type": "send", "to": -1})"), HasSubstr("a peer is a rank"));
  EXPECT_THAT(error(R"({"type": "wait", "ranks": "most"})"), HasSubstr("is none of"));
  EXPECT_THAT(error(R"({"type": "fence", "ranks": 0})"), HasSubstr("all ranks must take a fence"));
  EXPECT_THAT(error(R"({"type": "put", "target": 0})"), HasSubstr("outside an epoch"));
  EXPECT_THAT(error(R"({"type": "irecv", "from": "r+1"})"), HasSubstr("that no wait step completes"));
  EXPECT_THAT(error(R"({"type": "loop", "times": 1e9, "steps": [{"type": "wait"}]})", 100),
              HasSubstr("past the limit"));
  EXPECT_THAT(
      refusal<Deadlock>([] {
        program(
            R"({"type": "send", "to": "r+1", "size": "1MiB"}, {"type": "recv", "from": "r-1", "size": "1MiB"})");
      }),
      HasSubstr("eager"));
}

TEST(Program, NotesStepsThatDoNothing) {
  EXPECT_THAT(program(R"({"type": "send", "to": "r^2"})").notes,
              testing::Contains(HasSubstr("no rank has the peer")));
  EXPECT_THAT(program(R"({"type": "collective", "operation": "barrier", "ranks": 0})").notes,
              testing::Contains(HasSubstr("has one rank")));
  EXPECT_THAT(program(R"({"type": "wait", "ranks": "odd"})", 1).notes,
              testing::Contains("no rank takes workload.steps[0]"));
}

}  // namespace
}  // namespace hopcast
