#include "scenarios/tests/support.hpp"

namespace hopcast {
namespace {

constexpr const char* ping_pong = R"({"type": "ping-pong"})";

TEST(PingPong, IsHalfARoundTripUnderEitherProtocol) {
  EXPECT_EQ(time_of(ping_pong, {{"workload.size", "0"}}), 2 * o + L);
  EXPECT_EQ(time_of(ping_pong, {{"workload.size", "64K"}}), eager_time(kibibytes(64)));
  EXPECT_EQ(time_of(ping_pong, {{"workload.size", "65537"}}), read_time(Bytes(65537)));
}

TEST(PingPong, SixteenGibibytesAtEightHundredGigabits) {
  const Result result = result_of(ping_pong, {{"workload.size", "16GiB"}, {"machine.loggp.G", "800Gb/s"}});
  EXPECT_EQ(time_of(result), 4 * o + 3 * L + picoseconds(10) * (gibibytes(16).count() - 1));
  EXPECT_EQ(result.bytes, gibibytes(32));
}

TEST(PingPong, ControlMessagesTakeTheFirstRangeAndDataItsOwn) {
  const Settings ranges{
      {"workload.size", "1M"},
      {"machine.loggp", R"([{"up_to": "1K", "L": "900ns", "o": "200ns", "g": 0, "G": "1ns/B"},
                                              {"L": "5us", "o_send": "1us", "o_receive": "2us", "g": 0, "G": "100Gb/s"}])"}};
  EXPECT_EQ(time_of(ping_pong, ranges), 2 * o + 2 * L + microseconds(1 + 5 + 2) + streaming(mebibytes(1)));
}

TEST(PingPong, GainsTheTailOfTheOverheadWhichAnExchangeStillPays) {
  for (const char* fragment : {"null", "64B"}) {
    const Settings costs{
        {"machine.loggp",
         R"({"L": "1us", "o_send": "6us", "o_receive": "5us", "o_tail": "4us", "g": 0, "G": "0ns/B"})"},
        {"mpi.eager_fragment", fragment},
        {"workload.size", "256"}};
    EXPECT_EQ(time_of(ping_pong, costs), microseconds(6 - 4 + 1 + 5));
    EXPECT_EQ(time_of(R"({"type": "ring-shift", "steps": 3})", costs), 3 * microseconds(6 + 5));
  }
}

TEST(Stream, IsBoundByTheCoreOrTheNic) {
  constexpr const char* stream = R"({"type": "stream", "window": 10})";
  EXPECT_EQ(time_of(stream, {{"workload.size", "1"}}), 9 * o + eager_time(Bytes(1)));

  const Bytes size = kibibytes(8);
  const Result result = result_of(stream, {{"workload.size", "8K"}});
  const Time window = 9 * (g + streaming(size)) + eager_time(size);
  EXPECT_EQ(time_of(result), window);
  EXPECT_DOUBLE_EQ(*result.bandwidth_megabytes_per_second, 10 * 8192 / window.microseconds());

  const Result both = result_of(stream, {{"workload.size", "8K"},
                                         {"workload.bidirectional", "true"},
                                         {"workload.pairs", "2"},
                                         {"machine.nodes", "4"}});
  EXPECT_EQ(time_of(both), window);
  EXPECT_EQ(both.messages, 40);
}

TEST(Dissemination, TakesTheCeilingOfLogRounds) {
  for (const auto& [ranks, rounds] : {std::pair(1, 0), {2, 1}, {12, 4}, {16, 4}, {17, 5}}) {
    const Result result =
        result_of(R"({"type": "dissemination", "size": 8})", {{"machine.nodes", std::to_string(ranks)}});
    EXPECT_EQ(time_of(result), rounds * eager_time(Bytes(8)));
    EXPECT_EQ(result.messages, ranks * rounds);
  }
}

TEST(RingShift, TakesAMessageTimeAStepForOverAnHour) {
  EXPECT_EQ(time_of(R"({"type": "ring-shift", "size": 512})", {{"machine.nodes", "6"}}),
            6 * eager_time(Bytes(512)));
  EXPECT_EQ(time_of(R"({"type": "ring-shift", "size": 2, "steps": 3600})", {{"machine.loggp.L", "1s"}}),
            3600 * (2 * o + seconds(1) + G));
}

TEST(Collective, OneRankTakesNoTime) {
  for (const char* operation : {"allreduce", "alltoall", "bcast"}) {
    const Result result =
        result_of(R"({"type": "collective"})", {{"workload.operation", operation}, {"machine.nodes", "1"}});
    EXPECT_EQ(result.time_us, 0);
    EXPECT_EQ(result.messages, 0);
  }
}

TEST(Collective, NamesTheAlgorithmThatRan) {
  const Result result =
      result_of(R"({"type": "collective", "operation": "allreduce", "algorithm": "Ring", "size": 0})",
                {{"machine.nodes", "5"}});
  EXPECT_EQ(result.algorithm, "ring");
  EXPECT_EQ(time_of(result), 8 * (2 * o + L));
}

TEST(RoundTrip, SendsAreAnOverheadAndTheDelayApart) {
  EXPECT_EQ(time_of(R"({"type": "round-trip", "size": 1, "window": 10, "delay": "5us"})"),
            2 * (2 * o + L) + 9 * (o + microseconds(5)));
}

TEST(Stream, AnAcknowledgementAddsAMessageBack) {
  EXPECT_EQ(time_of(R"({"type": "stream", "size": 1, "window": 10, "acknowledged": true})"),
            9 * o + eager_time(Bytes(1)) + eager_time(Bytes(4)));
}

TEST(Collective, BruckPaysForEachBlockThatItMoves) {
  const auto time = [](const char* overhead) {
    return time_of(R"({"type": "collective", "operation": "alltoall", "algorithm": "bruck"})",
                   {{"machine.nodes", "8"}, {"machine.node.block_overhead", overhead}});
  };
  // Three steps pack and unpack four blocks each, and then all eight are placed.
  EXPECT_EQ(time("10ns") - time("0"), nanoseconds(10) * (3 * 2 * 4 + 8));
}

TEST(Workloads, RefuseWhatCannotRun) {
  const auto why = [](const char* workload, const char* nodes) {
    return refusal([&] { result_of(workload, {{"machine.nodes", nodes}}); });
  };
  EXPECT_THAT(why(ping_pong, "1"), HasSubstr("needs 2 ranks"));
  EXPECT_THAT(why(R"({"type": "stream", "pairs": 3})", "4"), HasSubstr("needs 6 ranks"));
  EXPECT_THAT(why(R"({"type": "collective", "operation": "bcast", "root": 4})", "4"), HasSubstr("0 to 3"));
  EXPECT_THAT(why(R"({"type": "collective", "operation": "bcast", "algorithm": "pairwise"})", "4"),
              HasSubstr("binomial"));
  EXPECT_THAT(why(R"({"type": "collective", "operation": "alltoall", "algorithm": "linear"})", "100000"),
              HasSubstr("in flight"));
}

TEST(BareVerbs, KeepToOneRailAndSaySo) {
  for (const char* type : {"ping-pong", "stream", "rdma"}) {
    const std::string workload = fmt::format(R"({{"type": "{}", "verb": "write", "size": "1MiB"}})", type);
    const Result on_two = result_of(workload, {{"machine.rails", "2"}, {"mpi.striping", "even"}});
    EXPECT_EQ(time_of(on_two), time_of(workload)) << type;
    EXPECT_EQ(on_two.striping, "none");
    EXPECT_THAT(on_two.notes, ElementsAre(HasSubstr("first rail alone")));
  }
}

}  // namespace
}  // namespace hopcast
