#include "scenarios/tests/chakra_writer.hpp"
#include "scenarios/tests/gpu_support.hpp"

namespace hopcast {
namespace {

using ChakraRanks = std::vector<std::vector<ChakraNode>>;

ChakraNode gpu_kernel(std::uint64_t id, std::uint64_t microseconds, std::uint64_t stream,
                      std::vector<std::uint64_t> after = {}) {
  return {id, ChakraNode::compute, std::move(after), microseconds, {{"stream", stream}}};
}

/// Between two GPUs of a node it takes 1 ms. It was recorded at a second.
ChakraNode gpu_allreduce(std::uint64_t id, std::vector<std::uint64_t> after = {}, std::string group = "") {
  return {id,
          ChakraNode::collective,
          std::move(after),
          1'000'000,
          {{"comm_type", 0}, {"comm_size", 100'000'000}},
          std::move(group)};
}

class Chakra : public testing::Test {
 protected:
  std::string write(const ChakraRanks& ranks) const {
    for (int rank = 0; const std::vector<ChakraNode>& nodes : ranks) {
      folder_.write(fmt::format("step.{}.et", rank++), chakra_file(nodes));
    }
    return folder_.path("step.0.et");
  }
  static Result replay_on(const std::string& file, int gpus, const Settings& more = {}) {
    return replay_file(
        file, ideal_gpus(1, gpus) +
                  Settings{{"mpi.nccl.protocol", "simple"}, {"mpi.algorithms.allreduce", "ring"}} + more);
  }
  Result replay(const ChakraRanks& ranks, const Settings& more = {}) const {
    return replay_on(write(ranks), static_cast<int>(ranks.size()), more);
  }
  std::string why_not(const ChakraRanks& ranks) const {
    return refusal<std::exception>([&] { replay(ranks); });
  }

  ScratchFolder folder_;
};

TEST_F(Chakra, StreamsRunAtOnceAndEachKeepsItsOrder) {
  EXPECT_EQ(replay({{gpu_kernel(1, 100, 7), gpu_kernel(2, 30, 8), gpu_kernel(3, 50, 7)}}).time_us, 150);
  // A dependency may name a later node.
  EXPECT_EQ(replay({{gpu_kernel(1, 100, 7, {2}), gpu_kernel(2, 30, 8)}}).time_us, 130);
  EXPECT_EQ(replay({{gpu_kernel(1, 100, 7)}}, {{"workload.compute_scale", "0.5"}}).time_us, 50);
}

TEST_F(Chakra, ACollectiveWaitsForItsRanksAndNotForItsRecordedTime) {
  const auto rank = [](std::uint64_t before) {
    return std::vector{gpu_kernel(1, before, 7), gpu_allreduce(2, {1}), gpu_kernel(3, 200, 7, {2})};
  };
  EXPECT_NEAR(replay({rank(100), rank(5000)}).time_us, 5000 + 1000 + 200, 30);
}

TEST_F(Chakra, ComputationHidesACollective) {
  const std::vector rank{gpu_allreduce(1), gpu_kernel(2, 600, 7)};
  const Result result = replay({rank, rank});
  EXPECT_NEAR(result.time_us, 1000, 30);
  EXPECT_THAT(result.notes, testing::Contains(HasSubstr("no kernel depends directly on a call")));
  EXPECT_NEAR(result.profile.value().in_calls.at(0).at(0).microseconds(), 400, 30);
}

TEST_F(Chakra, AKernelWithoutATimeTakesThatOfItsFlopsOrItsBytes) {
  const Settings rates{{"workload.flops", "1e12"}, {"machine.node.gpu.memory_bandwidth", "1000GB/s"}};
  EXPECT_NEAR(
      replay({{{1, ChakraNode::compute, {}, 0, {{"num_ops", 5'000'000}, {"tensor_size", 1'000'000}}}}}, rates)
          .time_us,
      5, 1e-3);
  EXPECT_NEAR(replay({{{1, ChakraNode::compute, {}, 0, {{"tensor_size", 3'000'000}}}}}, rates).time_us, 3,
              1e-3);
}

TEST_F(Chakra, GroupsAreInferredOrGiven) {
  const auto in = [](const char* group) { return std::vector{gpu_allreduce(1, {}, group)}; };
  const ChakraRanks pairs{in("a"), in("b"), in("a"), in("b")};
  const Result inferred = replay(pairs);
  EXPECT_NEAR(inferred.time_us, 1000, 30);  // among four it would take 1,500
  EXPECT_THAT(inferred.notes, testing::Contains(HasSubstr("the ranks that use its name")));
  EXPECT_EQ(
      replay(pairs, {{"workload.groups_file", folder_.write("g.json", R"({"a": [0, 2], "b": [1, 3]})")}})
          .time_us,
      inferred.time_us);
  folder_.write("comm_group.json", R"({"a": [0, 1], "b": [2, 3]})");
  EXPECT_THAT(why_not(pairs), HasSubstr("which does not list it"));
}

TEST_F(Chakra, SendsMeetTheirReceives) {
  const ChakraNode send{2, ChakraNode::send, {1}, 0, {{"comm_dst", 1}, {"comm_size", 100'000'000}}};
  const ChakraNode receive{1, ChakraNode::receive, {}, 0, {{"comm_src", 0}, {"comm_size", 100'000'000}}};
  EXPECT_NEAR(replay({{gpu_kernel(1, 300, 7), send}, {receive, gpu_kernel(2, 50, 7, {1})}}).time_us, 1350,
              30);
}

TEST_F(Chakra, AGzippedTraceGivesTheSameTime) {
  const std::vector rank{gpu_kernel(1, 100, 7), gpu_allreduce(2, {1})};
  const double plain = replay({rank, rank}).time_us;
  const std::string command = "gzip " + folder_.path("step.*.et");
  ASSERT_EQ(std::system(command.c_str()), 0);  // NOLINT(bugprone-command-processor): the usual tool
  EXPECT_EQ(replay_on(folder_.path("step.1.et.gz"), 2).time_us, plain);
  std::filesystem::resize_file(folder_.path("step.0.et.gz"),
                               std::filesystem::file_size(folder_.path("step.0.et.gz")) - 4);
  EXPECT_THAT(refusal([&] { replay_on(folder_.path("step.1.et.gz"), 2); }),
              HasSubstr("step.0.et.gz: it is cut off"));
}

TEST_F(Chakra, ATraceThatIsCutWithinANodeIsRefused) {
  const std::string first = chakra_file({gpu_kernel(1, 100, 7)});
  const std::string whole = chakra_file({gpu_kernel(1, 100, 7), gpu_kernel(2, 100, 7)});
  for (std::size_t length = 0; length < whole.size(); ++length) {
    const std::string file = folder_.write("cut.et", whole.substr(0, length));
    if (length != first.size()) {
      EXPECT_THAT(refusal([&] { replay_on(file, 1); }), HasSubstr("cut.et: it ")) << length;
    }
  }
}

TEST_F(Chakra, NamesWhatIsWrong) {
  EXPECT_THAT(why_not({{gpu_kernel(1, 1, 7, {3}), gpu_kernel(2, 1, 8, {1}), gpu_kernel(3, 1, 9, {2})}}),
              testing::ContainsRegex("cycle: node [1-3] waits for [1-3] waits for [1-3] waits for [1-3]$"));
  EXPECT_THAT(why_not({{gpu_kernel(1, 1, 7), gpu_kernel(1, 1, 8)}}), HasSubstr("two nodes have the id 1"));
  EXPECT_THAT(why_not({{{1, ChakraNode::send, {}, 5, {{"comm_size", 8}}}}}), HasSubstr("has no comm_dst"));
  EXPECT_THAT(why_not({{gpu_allreduce(1), gpu_allreduce(2)}, {gpu_allreduce(1)}}),
              HasSubstr("is a file cut short?"));
  folder_.write("step.3.et", chakra_file({gpu_allreduce(1)}));
  EXPECT_THAT(why_not({{gpu_allreduce(1)}}), HasSubstr("no such file for rank 2"));
}

TEST_F(Chakra, PublicTracesReplay) {
  if (!std::filesystem::exists(shared_path("formats/chakra"))) {
    GTEST_SKIP();
  }
  const auto public_trace = [](const char* file, int gpus) {
    return replay_on(shared_path("formats/chakra") / file, gpus);
  };
  // Each of four GPUs passes on three blocks of 1 MiB.
  EXPECT_NEAR(public_trace("allgather-4/all_gather.2.et", 4).time_us / (3 * 10.49), 1, 0.05);
  // Each of eight sends 14 eighths of 1 MiB.
  EXPECT_EQ(public_trace("ring-allreduce-8/custom_allreduce.0.et", 8).bytes, mebibytes(14));
  // Each of two sends two vectors of 4 GiB.
  EXPECT_NEAR(public_trace("recorded-2-ranks/chakra_trace.0.et", 2).bytes / gibibytes(16), 1, 0.01);
}

}  // namespace
}  // namespace hopcast
