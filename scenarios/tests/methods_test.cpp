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
