// The replay of OTF2 as Score-P writes it. tools/tests/tracer_test.py covers our own tracer's.

#include "scenarios/tests/otf2_writer.hpp"
#include "scenarios/tests/support.hpp"

namespace hopcast {
namespace {

constexpr OTF2_CommRef world = 0;

class Otf2 : public testing::Test {
 protected:
  /// Rank 0 computes for 10 us and sends. Rank 1 receives from the start, and then computes for 3 us.
  void write_message(const std::vector<Time>& ends = {microseconds(11), microseconds(53)}) {
    trace.call(0, "MPI_Send", microseconds(10), microseconds(11),
               {Otf2Writer::event(OTF2_EvtWriter_MpiSend, 1, world, 7, 1024)});
    trace.call(1, "MPI_Recv", Time(), microseconds(50),
               {Otf2Writer::event(OTF2_EvtWriter_MpiRecv, 0, world, 7, 1024)});
    trace.close(ends);
  }
  /// Both ranks switch recording off at one time, and on again at another if there is one.
  void write_gap(Time off, std::optional<Time> on = {}) {
    for (const int rank : {0, 1}) {
      trace.at(rank, off, Otf2Writer::event(OTF2_EvtWriter_MeasurementOnOff, OTF2_MEASUREMENT_OFF));
      if (on) {
        trace.at(rank, *on, Otf2Writer::event(OTF2_EvtWriter_MeasurementOnOff, OTF2_MEASUREMENT_ON));
      }
    }
  }
  Result replay(const Settings& settings = {}) const { return replay_file(folder.path("trace"), settings); }
  std::string refused() const {
    return refusal([this] { replay(); });
  }

  ScratchFolder folder;
  Otf2Writer trace{folder.path("trace"), 2};
};

TEST_F(Otf2, ComputationIsKeptAndCommunicationSimulated) {
  write_message();
  const Result result = replay();
  EXPECT_EQ(time_of(result), microseconds(10) + eager_time(kilobyte) + microseconds(3));
  EXPECT_THAT(result.profile->calls, ElementsAre("MPI_Send", "MPI_Recv"));
  EXPECT_EQ(result.profile->communication(0), o);
  EXPECT_EQ(result.profile->communication(1), microseconds(10) + eager_time(kilobyte));
  EXPECT_EQ(result.measured->communication(1), microseconds(50));
  EXPECT_THAT(result.measured->totals, ElementsAre(microseconds(11), microseconds(53)));
}

TEST_F(Otf2, ComputationIsScaled) {
  write_message();
  EXPECT_EQ(time_of(replay({{"workload.compute_scale", "0.5"}})),
            microseconds(5) + eager_time(kilobyte) + nanoseconds(1500));
}

TEST_F(Otf2, AReceiveIsPostedWhereItBeganThoughOnlyItsEndDescribesIt) {
  // Were it posted at the wait, both synchronous sends would wait for ever. The tests between the two ends
  // fill several blocks of the spool.
  constexpr int tests = 300;
  for (const int rank : {0, 1}) {
    trace.call(rank, "MPI_Irecv", Time(), Time(), {Otf2Writer::event(OTF2_EvtWriter_MpiIrecvRequest, 5)});
    trace.call(rank, "MPI_Ssend", Time(), Time(),
               {Otf2Writer::event(OTF2_EvtWriter_MpiSend, 1 - rank, world, 0, 1024)});
    for (int test = 0; test < tests; ++test) {
      trace.call(rank, "MPI_Test", Time(), Time());
    }
    trace.call(rank, "MPI_Wait", Time(), Time(),
               {Otf2Writer::event(OTF2_EvtWriter_MpiIrecv, 1 - rank, world, 0, 1024, 5)});
  }
  trace.close({Time(), Time()});
  const Result result = replay();
  EXPECT_EQ(result.bytes, kilobyte * 2);
  EXPECT_THAT(result.profile->counts, ElementsAre(2, 2, 2 * tests, 2));
}

TEST_F(Otf2, WorkBetweenAProbeAndItsReceiveFollowsTheMessage) {
  trace.call(0, "MPI_Send", microseconds(10), microseconds(11),
             {Otf2Writer::event(OTF2_EvtWriter_MpiSend, 1, world, 7, 1024)});
  trace.call(1, "MPI_Probe", Time(), microseconds(50));
  trace.call(1, "MPI_Recv", microseconds(55), microseconds(56),
             {Otf2Writer::event(OTF2_EvtWriter_MpiRecv, 0, world, 7, 1024)});
  trace.close({microseconds(11), microseconds(56)});
  const Result result = replay();
  EXPECT_EQ(time_of(result), microseconds(10) + eager_time(kilobyte) + microseconds(5));
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("what a probe found")));
}

TEST_F(Otf2, TimeThatIsCopiedFromFailedTestsIsNoted) {
  trace.call(0, "MPI_Test", Time(), microseconds(8));
  trace.close({microseconds(10), microseconds(10)});
  EXPECT_THAT(replay().notes, ElementsAre(HasSubstr("failed take 4.000 us a rank")));
}

TEST_F(Otf2, ACollectiveRunsThroughTheScenariosAlgorithm) {
  for (const int rank : {0, 1}) {  // Score-P counts the vector once for each rank
    trace.call(rank, "MPI_Allreduce", Time(), microseconds(1),
               {Otf2Writer::event(OTF2_EvtWriter_MpiCollectiveEnd, OTF2_COLLECTIVE_OP_ALLREDUCE, world,
                                  OTF2_UNDEFINED_UINT32, 2048, 2048)});
  }
  trace.close({microseconds(1), microseconds(1)});
  EXPECT_EQ(time_of(replay({{"mpi.algorithms.allreduce", "recursive-doubling"}})), eager_time(kilobyte));
  EXPECT_EQ(time_of(replay({{"mpi.algorithms.allreduce", "ring"}})), 2 * eager_time(Bytes(512)));
}

TEST_F(Otf2, ACallThatCannotBeReplayedIsNamedWithItsPlaceAndIsNeverFree) {
  trace.call(1, "MPI_Neighbor_alltoall", microseconds(2), microseconds(9));
  trace.close({Time(), microseconds(10)});
  EXPECT_THAT(refused(), AllOf(HasSubstr("MPI_Neighbor_alltoall"), HasSubstr("rank 1, event 4 at 9.000 us")));
  const Result result = replay({{"workload.unreplayable", "as-measured"}});
  EXPECT_EQ(time_of(result), microseconds(10));
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("3.500 us a rank count as computation: MPI_Neighbor")));
}

TEST_F(Otf2, NorIsOneOnAnIntercommunicator) {
  constexpr OTF2_CommRef other = 9;
  trace.call(0, "MPI_Send", Time(), microseconds(20),
             {Otf2Writer::event(OTF2_EvtWriter_MpiSend, 0, other, 0, 8)});
  trace.close({microseconds(20), Time()});
  EXPECT_EQ(time_of(replay({{"workload.unreplayable", "as-measured"}})), microseconds(20));
}

TEST_F(Otf2, AReceiveThatNeverEndsIsNamed) {
  trace.call(1, "MPI_Irecv", microseconds(2), microseconds(3),
             {Otf2Writer::event(OTF2_EvtWriter_MpiIrecvRequest, 5)});
  trace.close({Time(), microseconds(3)});
  EXPECT_THAT(refused(), AllOf(HasSubstr("never ends"), HasSubstr("rank 1, event 4 at 2.000 us")));
}

TEST_F(Otf2, DetachingWaitsForBufferedSends) {
  trace.call(0, "MPI_Bsend", Time(), Time(),
             {Otf2Writer::event(OTF2_EvtWriter_MpiSend, 1, world, 0, 1 << 20)});
  trace.call(0, "MPI_Buffer_detach", Time(), Time());
  trace.call(1, "MPI_Recv", microseconds(5000), microseconds(5000),
             {Otf2Writer::event(OTF2_EvtWriter_MpiRecv, 0, world, 0, 1 << 20)});
  trace.close({Time(), microseconds(5000)});
  EXPECT_GT(replay().profile->communication(0), microseconds(5000));
}

TEST_F(Otf2, ARankThatDoesNotFinalizeIsCutOff) {
  write_message({microseconds(11)});
  EXPECT_THAT(refused(), AllOf(HasSubstr("rank 1"), HasSubstr("cut off")));
}

TEST_F(Otf2, SoIsAFileThatIsShortOrMissing) {
  write_message();
  for (const std::string name : {"trace/traces/1.evt", "trace/traces.def", "trace/traces.otf2"}) {
    std::filesystem::resize_file(folder.path(name), std::filesystem::file_size(folder.path(name)) / 2);
    EXPECT_THAT(refused(), HasSubstr("cut off")) << name;
    std::filesystem::remove(folder.path(name));
    EXPECT_THAT(refused(), HasSubstr("cut off")) << name;
  }
}

TEST_F(Otf2, RanksThatDisagreeOnACollectiveAreRefused) {
  for (const int rank : {0, 1}) {
    trace.call(
        rank, "MPI_Bcast", Time(), Time(),
        {Otf2Writer::event(OTF2_EvtWriter_MpiCollectiveEnd, OTF2_COLLECTIVE_OP_BCAST, world, rank, 16, 8)});
  }
  trace.close({Time(), Time()});
  EXPECT_THAT(refused(), HasSubstr("differ in kind, root or size"));
}

const Otf2Writer::Events kilobyte_sent = Otf2Writer::event(OTF2_EvtWriter_MpiSend, 1, world, 7, 1024);
const Otf2Writer::Events kilobyte_received = Otf2Writer::event(OTF2_EvtWriter_MpiRecv, 0, world, 7, 1024);

Otf2Writer::Events handle_event(OTF2_CollectiveOp operation) {
  return Otf2Writer::event(OTF2_EvtWriter_MpiCollectiveEnd, operation, world, OTF2_UNDEFINED_UINT32, 0, 0);
}

TEST_F(Otf2, ARankEndsWhereRecordingIsSwitchedOffForGood) {
  write_gap(microseconds(1), microseconds(3));
  trace.call(0, "MPI_Send", microseconds(10), microseconds(11), {kilobyte_sent});
  trace.call(1, "MPI_Recv", microseconds(4), microseconds(11), {kilobyte_received});
  write_gap(microseconds(15));
  trace.close({});
  const Result result = replay();
  EXPECT_EQ(result.bytes, kilobyte);
  EXPECT_EQ(time_of(result), microseconds(10) + eager_time(kilobyte) + microseconds(4));
  EXPECT_THAT(result.notes, ElementsAre(AllOf(HasSubstr("switched off"), HasSubstr("2.000 us a rank"))));
}

TEST_F(Otf2, FinalizeMayLieInAGap) {
  write_gap(microseconds(5), microseconds(90));
  trace.close({});
  EXPECT_EQ(time_of(replay()), microseconds(5));
}

TEST_F(Otf2, AnEarlierGapDoesNotExcuseATraceThatIsCutOff) {
  write_gap(Time(), Time());
  write_message({});
  EXPECT_THAT(refused(), HasSubstr("cut off"));
}

TEST_F(Otf2, ARequestMayBeginOrEndInAGap) {
  trace.call(0, "MPI_Irecv", Time(), Time(), {Otf2Writer::event(OTF2_EvtWriter_MpiIrecvRequest, 4)});
  write_gap(Time(), microseconds(1));
  trace.call(0, "MPI_Send", microseconds(1), microseconds(1), {kilobyte_sent});
  trace.call(1, "MPI_Wait", microseconds(1), microseconds(1),
             {Otf2Writer::event(OTF2_EvtWriter_MpiIrecv, 0, world, 7, 1024, 5)});
  trace.close({microseconds(1), microseconds(1)});
  EXPECT_EQ(time_of(replay()), microseconds(1) + eager_time(kilobyte));
}

TEST_F(Otf2, AMessageWithOneEndInAGapIsRefused) {
  write_gap(Time(), Time());
  trace.call(1, "MPI_Recv", Time(), Time(), {kilobyte_received});
  trace.close({Time(), Time()});
  EXPECT_THAT(refused(), AllOf(HasSubstr("switched off"), HasSubstr("rank 1 has 1 receive for 0 messages")));
}

TEST_F(Otf2, AFailedWindowTestIsAPoll) {
  trace.call(0, "MPI_Win_test", Time(), microseconds(8),
             {Otf2Writer::event(OTF2_EvtWriter_RmaGroupSync, OTF2_RMA_SYNC_LEVEL_NONE, Otf2Writer::mpi_window,
                                OTF2_GROUP_TYPE_COMM_GROUP)});
  trace.close({microseconds(8), Time()});
  EXPECT_EQ(replay().profile->communication(0), microseconds(8));
}

TEST_F(Otf2, CallsOfWhichScorePHasTooLittleAreNamed) {
  trace.call(0, "MPI_Mrecv", Time(), Time());
  trace.call(1, "MPI_Comm_spawn", Time(), Time(), {handle_event(OTF2_COLLECTIVE_OP_CREATE_HANDLE)});
  trace.close({Time(), Time()});
  EXPECT_THAT(refused(), HasSubstr("(MPI_Comm_spawn, MPI_Mrecv)"));
}

TEST_F(Otf2, CopiesToAGpuAndOtherThreadsAreComputation) {
  const auto copy = Otf2Writer::event(OTF2_EvtWriter_RmaPut, Otf2Writer::gpu_window, 0, 4096, 1);
  const int thread = trace.add_thread();
  trace.at(0, Time(), copy);
  trace.at(thread, Time(), copy);
  trace.call(thread, "MPI_Wtime", Time(), Time());
  write_message();
  const Result result = replay();
  EXPECT_EQ(result.bytes, kilobyte);
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("not MPI's")));
}

TEST_F(Otf2, AnotherThreadThatCommunicatesIsRefused) {
  trace.call(trace.add_thread(), "MPI_Send", Time(), Time(), {kilobyte_sent});
  trace.close({Time(), Time()});
  EXPECT_THAT(refused(), AllOf(HasSubstr("location 2"), HasSubstr("communicates through MPI")));
}

TEST_F(Otf2, FlushesCancelledReceivesAndSelfSendNothing) {
  trace.at(0, Time(), Otf2Writer::event(OTF2_EvtWriter_BufferFlush, 0));
  trace.call(0, "MPI_Irecv", Time(), Time(), {Otf2Writer::event(OTF2_EvtWriter_MpiIrecvRequest, 4)});
  trace.call(0, "MPI_Test", Time(), Time(), {Otf2Writer::event(OTF2_EvtWriter_MpiRequestTest, 4)});
  trace.call(0, "MPI_Wait", Time(), Time(), {Otf2Writer::event(OTF2_EvtWriter_MpiRequestCancelled, 4)});
  trace.call(1, "MPI_Barrier", Time(), Time(),
             {Otf2Writer::event(OTF2_EvtWriter_MpiCollectiveEnd, OTF2_COLLECTIVE_OP_BARRIER, Otf2Writer::self,
                                OTF2_UNDEFINED_UINT32, 0, 0)});
  write_message();
  const Result result = replay();
  EXPECT_EQ(result.messages, 1);
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("wrote to disk")));
}

TEST_F(Otf2, ANonBlockingSendWithoutARequestDoesNotBlock) {
  for (const int rank : {0, 1}) {
    trace.call(rank, "MPI_Issend", Time(), Time(),
               {Otf2Writer::event(OTF2_EvtWriter_MpiSend, 1 - rank, world, 0, 1024)});
    trace.call(rank, "MPI_Wait", Time(), Time(),
               {Otf2Writer::event(OTF2_EvtWriter_MpiRecv, 1 - rank, world, 0, 1024)});
  }
  trace.close({Time(), Time()});
  EXPECT_EQ(replay().bytes, kilobyte * 2);
}

/// Writes a message 10 us after the time 5 us, between what `begin` and `end` write at each rank, and replays
/// it.
Result replay_message_between(const std::function<void(Otf2Writer&, int)>& begin,
                              const std::function<void(Otf2Writer&, int)>& end) {
  const ScratchFolder folder;
  Otf2Writer trace(folder.path("trace"), 2, false);
  for (const int rank : {0, 1}) {
    begin(trace, rank);
    trace.call(rank, rank == 0 ? "MPI_Send" : "MPI_Recv", microseconds(15), microseconds(16),
               {rank == 0 ? kilobyte_sent : kilobyte_received});
    end(trace, rank);
  }
  trace.close({});
  return replay_file(folder.path("trace"));
}

void write_finalize(Otf2Writer& trace, int rank) {
  trace.call(rank, "MPI_Finalize", microseconds(16), microseconds(20),
             {handle_event(OTF2_COLLECTIVE_OP_DESTROY_HANDLE)});
}

TEST(ScoreP, MakingTheWorldInInitIsNotReplayedWithOrWithoutUnwinding) {
  for (const bool unwinds : {false, true}) {
    const auto init = [unwinds](Otf2Writer& trace, int rank) {
      trace.unwinds = unwinds;
      trace.call(rank, "MPI_Init", Time(), microseconds(5), {handle_event(OTF2_COLLECTIVE_OP_CREATE_HANDLE)});
    };
    EXPECT_EQ(time_of(replay_message_between(init, write_finalize)), microseconds(10) + eager_time(kilobyte));
  }
}

TEST(ScoreP, ARankWhoseInitIsInAGapStartsWithTheRecording) {
  const auto gap = [](Otf2Writer& trace, int rank) {
    trace.at(rank, Time(), Otf2Writer::event(OTF2_EvtWriter_MeasurementOnOff, OTF2_MEASUREMENT_OFF));
    trace.at(rank, microseconds(5), Otf2Writer::event(OTF2_EvtWriter_MeasurementOnOff, OTF2_MEASUREMENT_ON));
  };
  EXPECT_EQ(time_of(replay_message_between(gap, write_finalize)), microseconds(10) + eager_time(kilobyte));
}

TEST(ScoreP, WithoutTheGroupEnvARankRunsFromItsFirstEventToItsLast) {
  const Result result = replay_message_between(
      [](Otf2Writer& trace, int rank) {
        trace.call(rank, "MPI_Comm_rank", microseconds(5), microseconds(5));
      },
      [](Otf2Writer& /*trace*/, int /*rank*/) {});
  EXPECT_EQ(time_of(result), microseconds(10) + eager_time(kilobyte));
  EXPECT_THAT(result.notes, ElementsAre(HasSubstr("no MPI_Init")));
}

TEST(ScoreP, BothSamplesReplay) {
  for (const std::string name : {"ping-pong-otf2", "ping-pong-otf2-papi"}) {
    const std::filesystem::path anchor = shared_path("formats/otf2") / name / "traces.otf2";
    if (!exists(anchor)) {
      GTEST_SKIP();
    }
    // otf2-print shows a round trip of each power of two from 16 KiB to 2 MiB.
    const Result result = replay_file(anchor);
    EXPECT_EQ(result.messages, 16);
    EXPECT_EQ(result.bytes, (mebibytes(4) - kibibytes(16)) * 2);
  }
}

}  // namespace
}  // namespace hopcast
