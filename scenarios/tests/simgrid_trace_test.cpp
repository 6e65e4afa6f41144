#include "scenarios/tests/support.hpp"
#include "scenarios/traces/trace_files.hpp"

namespace hopcast {
namespace {

/// Ends each of the ranks.
Result replay_actions(std::string text, int ranks = 2, const Settings& settings = {}) {
  for (int rank = 0; rank < ranks; ++rank) {
    text += fmt::format("\n{} finalize", rank);
  }
  return replay_file(ScratchFolder().write("a.txt", text), settings);
}

std::string on_four_ranks(const std::string& action) {
  return fmt::format("0 {0}\n1 {0}\n2 {0}\n3 {0}", action);
}

TEST(SimGridTrace, FlopsTakeTheirTimeAtTheRanksRate) {
  const std::string text = "0 compute 1e4\n0 send 1 0 1024\n1 recv 0 0 1024";
  EXPECT_EQ(time_of(replay_actions(text, 2, {{"workload.flops", "2e9"}})),
            microseconds(5) + eager_time(kilobyte));
  EXPECT_THAT(replay_actions(text).notes, ElementsAre(HasSubstr("assumed to do 1e9")));
}

TEST(SimGridTrace, ReceivingIsCommunicationEvenWhereItDelaysComputation) {
  // Each message arrives after 3 us, while its receiver is still sending.
  const Result result = replay_actions(
      "0 irecv 1 0 8\n0 send 1 0 8\n0 compute 1e4\n0 waitall\n"
      "1 irecv 0 0 8\n1 send 0 0 8\n1 compute 1e4\n1 waitall",
      2,
      {{"machine.loggp",
        R"({"L": "1us", "o_send": "6us", "o_receive": "5us", "o_tail": "4us", "g": 0, "G": "0ns/B"})"}});
  EXPECT_EQ(time_of(result), microseconds(6 + 5 + 10));
  EXPECT_EQ(result.profile->communication(0), microseconds(6 + 5));
}

TEST(SimGridTrace, CountsAreOfTheLinesDatatypeOrOfInits) {
  EXPECT_EQ(replay_actions("0 send 1 0 100 1\n1 recv 0 0 100 1").bytes, Bytes(400));  // MPI_INT
  EXPECT_EQ(replay_actions("0 init 1\n1 init 1\n0 send 1 0 100\n1 recv 0 0 100").bytes,
            Bytes(800));  // MPI_DOUBLE
}

TEST(SimGridTrace, AWaitIsForTheRequestThatItNames) {
  // The answer needs only the second receive, and the first is sent only after the answer.
  EXPECT_EQ(
      time_of(replay_actions("0 irecv 1 1 1024\n0 irecv 1 2 1024\n0 wait 1 0 2\n0 send 1 0 1024\n0 waitall\n"
                             "1 send 0 2 1024\n1 recv 0 0 1024\n1 send 0 1 1024")),
      3 * eager_time(kilobyte));
}

TEST(SimGridTrace, TheLastTestOfARequestWithoutAWaitEndsIt) {
  // Rank 0 answers only when it has the first message, and its wait is for the second.
  const Result result = replay_actions(
      "0 irecv 1 0 1024\n0 test 1 0 0\n0 test 1 0 0\n0 send 1 0 1024\n0 irecv 1 0 1024\n0 wait 1 0 0\n0 send "
      "1 0 1024\n"
      "1 send 0 0 1024\n1 recv 0 0 1024\n1 send 0 0 1024\n1 recv 0 0 1024");
  EXPECT_EQ(time_of(result), 4 * eager_time(kilobyte));
  EXPECT_THAT(result.notes, Contains(HasSubstr("last test")));
}

TEST(SimGridTrace, CollectivesTakeWhatTheWorkloadTakes) {
  for (const auto& [action, operation] : {std::pair("bcast 1024", "bcast"),
                                          {"allreduce 256 0 5", "allreduce"},
                                          {"reduce 256 0 0 5", "reduce"},
                                          {"alltoall 1024 1024", "alltoall"},
                                          {"allgather 1024 1024", "allgather"},
                                          {"gather 1024 1024", "gather"},
                                          {"scatter 1024 1024", "scatter"}}) {
    const Result replayed = replay_actions(on_four_ranks(action), 4);
    const Result direct = result_of(collective_json(operation, "default", "1KiB"), {{"machine.nodes", "4"}});
    EXPECT_EQ(time_of(replayed), time_of(direct)) << action;
    EXPECT_EQ(replayed.bytes, direct.bytes) << action;
  }
}

TEST(SimGridTrace, ALongTraceIsReplayedWhole) {
  constexpr int trips = 500;
  std::string text;
  for (int trip = 0; trip < trips; ++trip) {
    text += "0 send 1 0 1024\n1 recv 0 0 1024\n1 send 0 0 1024\n0 recv 1 0 1024\n";
  }
  EXPECT_EQ(time_of(replay_actions(text)), 2 * trips * eager_time(kilobyte));
}

TEST(SimGridTrace, AFolderAListAndAnUntidyFileAreTheSameTrace) {
  const ScratchFolder folder;
  folder.write("files/rank-0.txt", "0 send 1 0 1024\n0 finalize\n");
  folder.write("files/rank-1.txt", "1 recv 0 0 1024\n1 finalize\n");
  for (const std::string& path :
       {folder.path("files"), folder.write("list.txt", "files/rank-0.txt\nfiles/rank-1.txt\n"),
        folder.write("untidy",
                     "\xEF\xBB\xBF# A title\r\n\r\n0\tSend 1 0 1.024e3\r\n 1  RECV 0 0 1024 # late\r\n"
                     "0 finalize\r\n1 finalize")}) {
    EXPECT_EQ(time_of(replay_file(path)), eager_time(kilobyte)) << path;
  }
}

TEST(SimGridTrace, WhatCannotBeReplayedIsRefusedWithItsLine) {
  for (const auto& [text, cause] :
       {std::pair("0 init\n0 migrate 3", "a.txt:2: the action \"migrate\" of rank 0"),
        {"0 send 1 0", "a.txt:1: the line ends too soon"},
        {"0 send 1 0 8 1 1", "1 value too many"},
        {"0 init\r1 init", "carriage return alone"},
        {"0 send 2 0 8", "rank 2 is not among"},
        {"0 send 1 0 8 99", "datatype 99"},
        {"0 wait 1 0 0", "which it has not begun"},
        {"0 barrier", "rank 0 calls 1 collective"}}) {
    const std::string lines = text;
    EXPECT_THAT(refusal([&lines] { replay_actions(lines); }), HasSubstr(cause));
  }
  EXPECT_THAT(refusal([] { replay_actions("1 compute 5", 1); }),
              HasSubstr("cut off: rank 1 has no finalize"));
}

TEST(SimGridTrace, SimGridsExamplesReplay) {
  const std::filesystem::path folder = shared_path("formats/simgrid-ti");
  if (!exists(folder)) {
    GTEST_SKIP();
  }
  EXPECT_EQ(replay_file(folder / "actions_waitall.txt").bytes, Bytes(2000 + 3000 + 3000));
  EXPECT_EQ(replay_file(folder / "actions_with_isend.txt").bytes, Bytes(3'000'000));
  EXPECT_EQ(replay_file(folder / "actions_alltoallv.txt").bytes, Bytes(40 + 30 + 80 + 40 + 100 + 30));
  EXPECT_EQ(replay_file(folder / "ti_traces_32_1").profile->totals.size(), 32);
}

TEST(TraceFiles, ALineOfAnyLengthStaysWhole) {
  for (const std::size_t length : {4094, 4095, 4096, 4097, 8191, 100'000}) {
    const std::string line(length, 'a');
    std::vector<std::string> lines;
    for_each_line(ScratchFolder().write("a", fmt::format("{0}\n\nb\n{0}", line)),
                  [&lines](std::string_view each) {
                    lines.emplace_back(each);
                    return true;
                  });
    EXPECT_THAT(lines, ElementsAre(line, "b", line)) << length;
  }
}

}  // namespace
}  // namespace hopcast
