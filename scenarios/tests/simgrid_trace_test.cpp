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

TEST(SimGridTrace, ArgumentsThatMpiIgnoresMayBeAbsentNullOrNegative) {
  // Each pair is the root's line and the other ranks', for blocks of 1,000 ints.
  for (const auto& [root, other] : {std::pair("gather 1000 1000 0 1 1", "gather 1000 0 1 1"),
                                    {"gather 0 1000 0 1 1", "gather 1000 18446744073709551615 0 1 -1"},
                                    {"gather 1000 200 0 1 -1", "gather 1000 1000 0 1"},
                                    {"scatter 1000 1000 0 1 1", "scatter 0 1000 0 -1 1"},
                                    {"gatherv 1000 1000 1000 0 1 1", "gatherv 1000 0 0 0 0 1 -1"},
                                    {"scatterv 1000 1000 1000 1000 0 1 1", "scatterv 0 0 0 1000 0 -1 1"}}) {
    EXPECT_EQ(replay_actions(fmt::format("0 {0}\n1 {1}\n2 {1}", root, other), 3).bytes, Bytes(2 * 4000))
        << root;
  }
  for (const std::string action :
       {"gather 0 2 1 1", "scatter 0 2 1 1", "allgather 0 1 1", "alltoall 0 1 1"}) {
    EXPECT_EQ(replay_actions(on_four_ranks(action), 4).bytes, Bytes()) << action;
  }
}

TEST(SimGridTrace, AnAllgathervMayHaveDisplacements) {
  EXPECT_EQ(replay_actions("0 allgatherv 10 10 10 1 0 10\n1 allgatherv 10 10 10 1 0 10").bytes,
            Bytes(2 * 40));
  EXPECT_EQ(replay_actions("0 allgatherv 10 10 10 0 0 0 10\n1 allgatherv 10 10 10 0 0 0 10").bytes,
            Bytes(2 * 80));
}

TEST(SimGridTrace, SplittingACommunicatorIsASmallAllreduce) {
  EXPECT_EQ(time_of(replay_actions("0 comm_split\n1 comm_split")), eager_time(Bytes(4)));
}

TEST(SimGridTrace, AReduceScatterBlockHasAZeroForEachElement) {
  const Result result = replay_actions("0 reducescatter 0 0 0 0 \n1 reducescatter 0 0 0 0 ");
  EXPECT_THAT(result.notes, Contains(HasSubstr("was not recorded")));
  EXPECT_EQ(
      result.bytes,
      result_of(collective_json("reduce-scatter-block", "default", "24B"), {{"machine.nodes", "2"}}).bytes);
}

TEST(SimGridTrace, ANonBlockingCollectiveRunsUntilTheWaitWithItsTag) {
  // Rank 1 joins the barrier only after it has the message that rank 0 sends after the bcast.
  const Result result = replay_actions(
      "0 ibcast 1024 1 6\n0 ibarrier\n0 wait -333 -333 -3335\n0 send 1 0 1024 6\n0 wait -333 -333 -779\n"
      "1 ibcast 1024 1 6\n1 wait 0 0 -3335\n1 recv 0 0 1024 6\n1 ibarrier\n1 wait 0 0 -779");
  EXPECT_EQ(result.bytes, kilobyte * 2);
  EXPECT_GE(time_of(result), 2 * eager_time(kilobyte));
}

TEST(SimGridTrace, SendRecvMatchesAnyTag) {
  const Result result = replay_actions("0 sendRecv 128 1 128 1 0 0\n1 recv 0 7 128 0\n1 send 0 7 128 0");
  EXPECT_EQ(time_of(result), 2 * eager_time(kilobyte));
  // The ranks swap roles, so that tag 7 has as many sends as receives.
  EXPECT_EQ(replay_actions("0 sendRecv 8 1 8 1\n0 recv 1 7 8\n0 send 1 7 8\n"
                           "1 recv 0 7 8\n1 send 0 7 8\n1 sendRecv 8 0 8 0")
                .bytes,
            Bytes(4 * 8));
}

TEST(SimGridTrace, AnIsendRecvEndsAtTheWaitThatNamesNoOtherRequest) {
  EXPECT_EQ(
      time_of(replay_actions(
          "0 isendRecv 128 1 128 1 0 0\n0 wait 0 0 7\n0 compute 1e3\n1 recv 0 7 128 0\n1 send 0 7 128 0")),
      2 * eager_time(kilobyte) + microseconds(1));
}

TEST(SimGridTrace, SendRecvLeavesAMessageThatHasItsOwnReceive) {
  EXPECT_EQ(replay_actions(
                "0 isend 1 0 1000\n0 sendRecv 8 1 8 1\n0 wait 0 1 0\n1 sendRecv 8 0 8 0\n1 recv 0 0 1000")
                .bytes,
            Bytes(1016));
}

TEST(SimGridTrace, AnUndefinedSourceIsAWildcardOnlyIfAMessageIsLeftForIt) {
  // Rank 1's receive with tag 1 is from MPI_ANY_SOURCE. Every other -333 is MPI_PROC_NULL.
  EXPECT_EQ(
      time_of(replay_actions("0 irecv -333 1 1024\n0 send 1 1 1024\n0 wait -333 0 1\n"
                             "1 irecv -333 2 1024\n1 irecv -333 1 1024\n1 isend -333 1 1024\n1 waitall 3")),
      eager_time(kilobyte));
}

TEST(SimGridTrace, AReceiveOfADerivedDatatypeTakesWhatIsSent) {
  EXPECT_EQ(time_of(replay_actions("0 send 1 0 128 0\n1 recv 0 0 2 -1")), eager_time(kilobyte));
}

TEST(SimGridTrace, StartCountsBytesAndNamesTheDestination) {
  EXPECT_EQ(time_of(replay_actions("0 Start 1 3 1024 0\n0 wait 0 1 3\n1 Start 1 3 1024 0\n1 wait 0 1 3")),
            eager_time(kilobyte));
}

TEST(SimGridTrace, WaitAnyEndsTheFirstRequestToComplete) {
  EXPECT_EQ(replay_actions("0 isend 1 0 100 2\n0 waitAny 1\n1 recv 0 0 100 2").bytes, Bytes(100));
  // The message with tag 1 is sent only in answer to what rank 0 sends between its two waits.
  for (const std::string second : {"waitAny 2", "waitall 2", "wait 1 0 1"}) {
    EXPECT_EQ(time_of(replay_actions(fmt::format(
                  "0 irecv 1 1 1024\n0 irecv 1 2 1024\n0 waitAny 2\n0 send 1 0 1024\n0 {}\n0 compute 1e3\n"
                  "1 send 0 2 1024\n1 recv 0 0 1024\n1 send 0 1 1024",
                  second))),
              3 * eager_time(kilobyte) + microseconds(1))
        << second;
  }
}

TEST(SimGridTrace, TheLastTestallEndsAllItsRequests) {
  EXPECT_EQ(time_of(replay_actions("0 irecv 1 1 1024\n0 irecv 1 2 1024\n0 testall\n0 testall\n0 compute 1e3\n"
                                   "1 send 0 1 1024\n1 compute 1e4\n1 send 0 2 1024")),
            o + microseconds(10) + eager_time(kilobyte) + microseconds(1));
}

TEST(SimGridTrace, AWaitallLeavesARequestThatALaterWaitNames) {
  EXPECT_EQ(time_of(replay_actions(
                "0 irecv 1 1 1024\n0 irecv 1 2 1024\n0 waitall 1\n0 send 1 0 1024\n0 wait 1 0 1\n"
                "1 send 0 2 1024\n1 recv 0 0 1024\n1 send 0 1 1024")),
            3 * eager_time(kilobyte));
}

TEST(SimGridTrace, WaitallsThatWouldDeadlockOnAllTakeTheFirstToComplete) {
  // Rank 1 sends the message with tag 1 only in answer to what rank 0 sends between its waits.
  EXPECT_EQ(
      time_of(replay_actions(
          "0 irecv 1 1 1024\n0 irecv 1 2 1024\n0 waitall 1\n0 send 1 0 1024\n0 waitall 1\n0 compute 1e3\n"
          "1 send 0 2 1024\n1 recv 0 0 1024\n1 send 0 1 1024")),
      3 * eager_time(kilobyte) + microseconds(1));
}

TEST(SimGridTrace, AWaitForAnInactivePersistentRequestTakesNoTime) {
  EXPECT_EQ(time_of(replay_actions(
                "0 wait 0 1 3\n0 Start 1 3 1024 0\n0 wait 0 1 3\n1 Start 1 3 1024 0\n1 wait 0 1 3")),
            eager_time(kilobyte));
  EXPECT_THAT(replay_actions("0 Start 0 1 8 0\n0 Start 0 1 8 0\n0 waitall 2").notes,
              Contains(HasSubstr("to the rank itself")));
}

TEST(SimGridTrace, AGathervOnReorderedRanksIsRefused) {
  EXPECT_THAT(refusal([] { replay_actions("0 gatherv 100 0 0 0 0 0\n1 gatherv 1 1 100 0 0 0"); }),
              HasSubstr("ranks in another order"));
}

TEST(SimGridTrace, OneSidedCallsMoveTheirData) {
  const Result result = replay_actions(
      "0 Win_fence\n0 Put 1 0 100 0\n0 Win_fence\n0 Win_lock\n0 Rget 1 0 50 1\n0 wait 1 0 -6664\n0 "
      "Win_unlock\n"
      "1 Win_fence\n1 Win_fence");
  EXPECT_EQ(result.bytes, Bytes(800 + 200));
  EXPECT_THAT(result.notes, Contains(HasSubstr("names no window")));
}

TEST(SimGridTrace, WhatTheTraceLacksIsNoted) {
  for (const auto& [text, note] :
       {std::pair("0 IO - write_all 800", "MPI-IO"),
        {"0 barrier\n1 barrier", "names no communicator"},
        {"0 irecv 1 0 8\n1 send 0 0 8", "MPI_Waitsome"},
        {"0 alltoallv 9 1 1 9 1 1 1 1\n1 alltoallv 9 1 1 9 1 1 1 1", "MPI_Alltoallw"}}) {
    EXPECT_THAT(replay_actions(text).notes, Contains(HasSubstr(note)));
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
        {"0 send 1 0 2 -1", "a derived one"},
        {"0 Startall", "does not record its messages"},
        {"0 Win_post", "does not record the group"},
        {"0 allgatherv 10 10", "not those of all ranks"},
        {"0 sendRecv 1 1 1 1 0 0", "MPI_Sendrecv with MPI_PROC_NULL"},
        {"0 irecv 1 0 8\n0 wait 1 0 0", "MPI_Cancel"},
        {"0 irecv -333 0 8\n0 irecv -333 0 8\n1 send 0 0 8", "whether this receive is from MPI_PROC_NULL"},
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
