#include "scenarios/tests/support.hpp"

namespace hopcast {
namespace {

TEST(Methods, CallsInALoopOverlap) {
  // One message follows another, and each costs either core o > g.
  const Result looped = result_of(collective_json("bcast", "linear", "1B"), {{"workload.method", "loop"}});
  EXPECT_EQ(time_of(looped), o);
  EXPECT_EQ(looped.messages, 1);
}

TEST(Methods, ABarrierIsAStepAndSendsControlMessages) {
  // Ranks that exchange messages in step leave the barrier together, so the time is that from rest.
  const std::string workload = collective_json("allreduce", "recursive-doubling");
  const Result result = result_of(workload, {{"machine.nodes", "4"}, {"workload.method", "barrier"}});
  EXPECT_EQ(time_of(result), 2 * eager_time(word));
  EXPECT_EQ(result.algorithm, "recursive-doubling");
  EXPECT_THAT(result.steps.value_or(""), HasSubstr("barrier:dissemination"));
  EXPECT_EQ(result.messages, 4 * 2);
  EXPECT_EQ(result.control_messages, 4 * 2);
}

TEST(Methods, ALoopOfCollectivesIsRepeatedHoweverManyMessagesItHas) {
  // Each rank of a pipeline receives and sends 64 segments in an iteration, however long the chain is.
  const auto time_on = [](const char* nodes) {
    return time_of(collective_json("bcast", "pipeline", "64KiB"),
                   {{"workload.segment", "1KiB"}, {"workload.method", "loop"}, {"machine.nodes", nodes}});
  };
  EXPECT_NEAR(time_on("33") / (64 * 2 * o), 1, 0.1);
  EXPECT_NEAR(time_on("34") / (64 * 2 * o), 1, 0.1);
}

TEST(Methods, AnIdleNeighbourDoesNotSlowALoopWithAStraggler) {
  const Result result = result_of(
      collective_json("allreduce", "recursive-doubling", "16KiB"),
      {{"machine.nodes", "4"},
       {"workload.method", "loop"},
       {"noise.stragglers", R"({"count": 1, "slowdown": 3})"},
       {"background",
        R"([{"workload": {"type": "program", "steps": [{"type": "compute", "time": "1ms"}]}, "nodes": 1}])"}});
  EXPECT_NEAR(result.time_us / result.time_alone_us.value_or(0), 1, 0.05);
}

TEST(Methods, IdleRanksChangeNoLoopOfPairs) {
  const auto time_with = [](const char* ranks_per_node) {
    return time_of(R"({"type": "ping-pong", "size": "1MiB", "pairs": 2, "method": "loop"})",
                   {{"machine.ranks_per_node", ranks_per_node}});
  };
  EXPECT_EQ(time_with("4"), time_with("2"));
}

TEST(Methods, WhatCannotBeRepeatedIsRefused) {
  const ScratchFolder folder;
  const std::string trace = folder.write("a.goal", "num_ranks 1\nrank 0 {\nl1: calc 5\n}\n");
  EXPECT_THAT(refusal([&] { replay_file(trace, {{"workload.method", "loop"}}); }),
              HasSubstr("a trace runs once"));
  EXPECT_THAT(refusal([] {
                run(scenario_of(R"({"type": "ping-pong", "method": "loop"})"), 1, {.critical_path = true});
              }),
              HasSubstr("set workload.method to once"));
}

}  // namespace
}  // namespace hopcast
