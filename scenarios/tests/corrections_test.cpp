#include <fmt/ranges.h>

#include "scenarios/tests/support.hpp"

namespace hopcast {
namespace {

std::string correction_json(const char* algorithm, const char* ranks, int size, double host_work) {
  return fmt::format(
      R"({{"operation": "allreduce", "algorithm": "{}", "ranks": "{}", "size": {}, "host_work": {}}})",
      algorithm, ranks, size, host_work);
}

/// What the corrections add to a workload on four nodes.
Time added_by(const std::vector<std::string>& corrections,
              const std::string& workload = collective_json("allreduce", "recursive-doubling")) {
  const Settings four{{"machine.nodes", "4"}};
  const Settings corrected{{"mpi.corrections", fmt::format("[{}]", fmt::join(corrections, ","))}};
  return time_of(workload, four + corrected) - time_of(workload, four);
}

TEST(Corrections, ScaleTheOverheadsAndLeaveTheNetwork) {
  // Each of two rounds has a send and a receive.
  EXPECT_EQ(added_by({correction_json("recursive-doubling", "own-nodes", 8, 2)}), 4 * o);
  EXPECT_EQ(added_by({correction_json("recursive-doubling", "own-nodes", 8, 0.5)}), Time() - 2 * o);
}

TEST(Corrections, AreInterpolatedBetweenSizesAndKeptBeyondThem) {
  EXPECT_EQ(added_by({correction_json("recursive-doubling", "own-nodes", 16, 3),
                      correction_json("recursive-doubling", "own-nodes", 0, 1)}),
            4 * o);
  EXPECT_EQ(added_by({correction_json("recursive-doubling", "own-nodes", 1024, 2)}), 4 * o);
}

TEST(Corrections, ApplyOnlyToWhatTheyWereLearntOn) {
  EXPECT_EQ(added_by({correction_json("ring", "own-nodes", 8, 2)}), Time());
  EXPECT_EQ(added_by({correction_json("recursive-doubling", "shared-nodes", 8, 2)}), Time());
  const std::vector doubled{correction_json("recursive-doubling", "own-nodes", 8, 2)};
  EXPECT_EQ(added_by(doubled,
                     R"({"type": "collective", "operation": "allreduce", "size": 8, "nonblocking": true})"),
            Time());
  EXPECT_EQ(added_by(doubled, R"({"type": "program", "steps": [
      {"type": "collective", "operation": "allreduce", "size": 8}, {"type": "compute", "time": "1ms"}]})"),
            4 * o);
}

TEST(Corrections, AreNamedInTheResultAndChecked) {
  const std::string workload = collective_json("allreduce", "ring");
  EXPECT_EQ(result_of(workload, {{"mpi.corrections", correction_json("ring", "own-nodes", 8, 1.5)}}).tuning,
            "host_work=1.5");
  EXPECT_THAT(
      result_of(workload, {{"mpi.corrections", correction_json("linear", "own-nodes", 8, 1.5)}}).notes,
      testing::Contains(HasSubstr("set it to null to compare them")));
  EXPECT_THAT(refusal([&] {
                result_of(workload, {{"mpi.corrections", correction_json("rnig", "own-nodes", 8, 2)}});
              }),
              HasSubstr("allreduce has no algorithm"));
}

TEST(Corrections, ARulesCopiesHoldForItsCollectiveAlone) {
  const Settings node{{"machine.nodes", "1"},
                      {"machine.ranks_per_node", "2"},
                      {"machine.node.shared_memory.loggp", loggp_json},
                      {"machine.node.copy", R"({"rate": "1GB/s"})"}};
  const std::string workload = R"({"type": "program", "steps": [
      {"type": "collective", "operation": "bcast", "size": 1000},
      {"type": "send", "ranks": [1], "to": 0, "size": 1000}, {"type": "recv", "ranks": [0], "from": 1, "size": 1000},
      {"type": "send", "ranks": [0], "to": 1, "size": 1000}, {"type": "recv", "ranks": [1], "from": 0, "size": 1000}]})";
  const Settings staged{{"mpi.rules.bcast", R"({"algorithm": "default", "copies": 1.5})"}};
  EXPECT_EQ(time_of(workload, node + staged) - time_of(workload, node), nanoseconds(1500));
}

}  // namespace
}  // namespace hopcast
