#include "validation/readers/import.hpp"

#include "validation/tests/support.hpp"

namespace hopcast {
namespace {

using testing::Contains;
using testing::DoubleNear;

constexpr const char* osu_allreduce = R"(# OSU MPI Allreduce Latency Test v7.5
# Datatype: MPI_FLOAT.
# Size       Avg Latency(us)   Min Latency(us)   Max Latency(us)  Iterations
4                       5.00              4.00              6.00        1000
)";

TEST(Osu, IsReadThroughNoiseMarksAndLabels) {
  EXPECT_THAT(
      rows_of("\xEF\xBB\xBFJob 12 starts\r\n0: # OSU MPI Latency Test v5.8\r\n0: # Size Latency (us)\r\n"
              "0: 8 1.25\r\n[node1] warning\r\n0: 16 1.50\r\n10.0.0.1 is up\r\n"),
      ElementsAre("ping-pong 2x1 8 mean 1.25", "ping-pong 2x1 16 mean 1.5"));
}

TEST(Osu, RatesBecomeTheTimeOfAWindow) {
  // 64 x 1000 B at 500 B/us; both ways it is twice the bytes.
  EXPECT_THAT(rows_of("# OSU MPI Bandwidth Test v5.8\n# Size Bandwidth (MB/s)\n1000 500.00\n"
                      "# OSU MPI Bi-Directional Bandwidth Test v5.8\n# Size Bandwidth (MB/s)\n1000 500.00\n"),
              ElementsAre("stream 2x1 1000 mean 128", "stream 2x1 1000 mean 256"));
  // 4 pairs x 32 messages at 2 a microsecond.
  EXPECT_THAT(
      rows_of("# OSU MPI Multiple Bandwidth / Message Rate Test v5.8\n# [ pairs: 4 ] [ window size: 32 ]\n"
              "# Size MB/s Messages/s\n8 16.00 2000000.00\n",
              {.nodes = 2}),
      ElementsAre("stream 2x4 8 mean 64"));
}

TEST(Osu, ASmallerJobThanTheFlagsSayStaysOnItsNodes) {
  EXPECT_THAT(
      rows_of("# OSU MPI Multiple Bandwidth / Message Rate Test v5.8\n# [ pairs: 4 ] [ window size: 32 ]\n"
              "# Size MB/s Messages/s\n8 16.00 2000000.00\n",
              {.nodes = 2, .ranks_per_node = 32}),
      ElementsAre("stream 2x4 8 mean 64"));
}

TEST(Osu, ACollectivesRanksAreAskedFor) {
  EXPECT_THAT(refusal([] { import_text(osu_allreduce); }), HasSubstr("`nodes` and `ranks_per_node`"));
  EXPECT_THAT(rows_of(osu_allreduce, {.nodes = 4, .ranks_per_node = 2}),
              ElementsAre("allreduce 4x2 4 mean 5", "allreduce 4x2 4 min 4", "allreduce 4x2 4 max 6"));
}

constexpr const char* imb_log = R"(# Benchmarking Allreduce
# #processes = 2
# ( 6 additional processes waiting in MPI_Barrier)
#bytes #repetitions t_max[usec]
64 1000 1.50
#---
# Benchmarking Allreduce
# #processes = 8
#bytes #repetitions t_max[usec]
64 1000 4.50
128 out-of-mem.; needed X= 1.001 GB; use flag "-mem X"
#---
# Benchmarking Novelty
# #processes = 8
#bytes #repetitions t[usec]
64 1000 9.00
)";

TEST(Imb, EachTableHasItsOwnNodes) {
  const Source job{.ranks_per_node = 4};
  EXPECT_THAT(rows_of(imb_log, job), ElementsAre("allreduce 1x2 64 max 1.5", "allreduce 2x4 64 max 4.5"));
  EXPECT_THAT(
      import_text(imb_log, job).notes,
      AllOf(Contains(HasSubstr("out-of-mem.")), Contains(AllOf(HasSubstr("Novelty"), HasSubstr("skipped")))));
  EXPECT_THAT(refusal([] { import_text(imb_log, {.nodes = 3}); }), HasSubstr("does not fit 3 nodes"));
}

TEST(Imb, TablesAreSelectedByRanksOrNumber) {
  EXPECT_THAT(rows_of(imb_log, {.nodes = 2, .ranks = {8}}), ElementsAre("allreduce 2x4 64 max 4.5"));
  EXPECT_THAT(rows_of(imb_log, {.nodes = 2, .tables = {1}}), ElementsAre("allreduce 1x2 64 max 1.5"));
  EXPECT_THAT(refusal([] { import_text(imb_log, {.nodes = 2, .tables = {4}}); }), HasSubstr("only 3"));
}

TEST(OtherTools, KeepTheirOwnUnits) {
  // Netgauge's rate is from the median: 8000 bits at 4000 Mbit/s.
  EXPECT_THAT(rows_of("1000 bytes \t -> 1.50 us \t == 4000.00 Mbit/s\n"),
              ElementsAre("ping-pong 2x1 1000 mean 2"));
  EXPECT_THAT(rows_of("# size n PRTT(1,0,s) PRTT(n,0,s) PRTT(n,PRTT(1,0,s),s) L o_s o_r g G lsqu(g,G)\n"
                      "1 10 3.0 5.0 33.0 1.5 0.1 0.2 -nan -nan -nan\n"),
              ElementsAre("ping-pong 2x1 1 max 1.5", "round-trip 2x1 1 max 5", "round-trip 2x1 1 max 33"));
  // NetPIPE counts seconds before version 5, and microseconds since.
  EXPECT_THAT(rows_of("131072 1000.0 0.001\n"), ElementsAre("ping-pong 2x1 131072 max 1000"));
  EXPECT_THAT(rows_of("1000 4.0 3.9 4.1 2.0\n"), ElementsAre("ping-pong 2x1 1000 max 2"));
  // perftest's MB is 2^20 B, so 64 messages of that size take 64 ms at 1000 MB/s.
  EXPECT_THAT(
      rows_of("RDMA_Write BW Test\n#bytes #iterations BW peak[MB/sec] BW average[MB/sec] MsgRate[Mpps]\n"
              "1048576 5000 1001.0 1000.0 0.001\n"),
      ElementsAre("stream 2x1 1048576 max 64000"));
}

TEST(NcclTests, TakesItsNodesFromTheRanksAndCountsABlock) {
  EXPECT_THAT(rows_of("all_gather_perf -b 1K\n# nThread 1 nGpus 1\n# Rank 0 Pid 1 on a device 0\n"
                      "# Rank 1 Pid 1 on b device 0\n# size count type time algbw busbw\n"
                      "1024 128 float 20.0 0.05 0.03\n"),
              ElementsAre("allgather 2x1 512 mean 20"));
}

constexpr const char* header = "benchmark,algorithm,nodes,ranks_per_node,size_bytes,statistic,time_us\n";

TEST(MeasurementCsv, AsASpreadsheetSavesItIsTheSame) {
  const auto clean = rows_of(std::string(header) + "allreduce,ring,4,2,1024,max,12.5\n");
  EXPECT_THAT(clean, ElementsAre("allreduce 4x2 1024 max 12.5"));
  EXPECT_EQ(
      rows_of("Our runs;;;;;;\r\n;;;;;;\r\nBenchmark;Algorithm;Nodes;Ranks per node;Size bytes;Statistic;"
              "Time (us)\r\n\r\nAllreduce;Ring;4;2;1024;MAX;12,5\r\n;;;;;;\r\n"),
      clean);
  EXPECT_EQ(rows_of(std::string(header) + R"("allreduce","ring",4,2,"1,024",max,1.25E+01)"), clean);
}

TEST(MeasurementCsv, BadRowsAreRefusedWithTheirLine) {
  for (const auto& [row, cause] :
       std::vector<std::array<std::string, 2>>{{"alreduce,,4,2,8,max,1", "allreduce"},
                                               {"allreduce,,4,2,8,max,-1", "time_us"},
                                               {"allreduce,,4,2,8,max,", "time_us is empty"},
                                               {"allreduce,,0,2,8,max,1", "nodes"},
                                               {"allreduce,,4,2,8,max,1,5", "8 fields"}}) {
    const std::string text = header + row;
    EXPECT_THAT(refusal([&] { import_text(text); }), AllOf(HasSubstr("line 2"), HasSubstr(cause)));
  }
  EXPECT_THAT(refusal([] { import_text("Dear all,\nthe job failed.\n"); }), HasSubstr("holds no table"));
}

TEST(RealLogs, GiveTheValuesThatTheirSourcesState) {
  if (!std::filesystem::exists(shared_path("formats"))) {
    GTEST_SKIP();
  }
  struct Spot {
    const char* file;
    std::int64_t size;
    double time_us;
    std::optional<int> ranks_per_node;
    std::vector<std::string> benchmarks;
  };
  for (const Spot& spot :
       std::vector<Spot>{{"osu/v4.2-get-latency-launcher.log", 1, 4.64},
                         {"osu/v5.7.1-allreduce-bom.txt", 4, 19.88, 2},
                         {"osu/v5.7.1-barrier-full.txt", 0, 41.14, 2},
                         {"osu/v5.7.1-iallreduce-full.txt", 4, 50.52, 2},
                         {"osu/v5.8-suite-one-sided.log", 8, 89.35, 2},
                         {"osu/v7.5.2-alltoall-banner.out", 1024, 13.57, 14},
                         {"imb/4.1-mpi1-all.txt", 1024, 180.26},
                         {"imb/4.1-ext-modes.txt", 1024, 834.85},
                         {"imb/2019u6-multi-pingpong.txt", 1024, 59.15},
                         {"imb/2019u6-multi-allgather.txt", 512, 177.07},
                         {"netgauge/pinnacles-ng.out", 1025, 3.322662 / 2},
                         {"netpipe/np-full.out", 1024, 31.7},
                         {"nccl-tests/new-wrong-column.txt", 1048576, 2410, {}, {"allreduce"}},
                         {"nccl-tests/2.18.3-two-runs.txt", 1048576, 609.8},
                         {"perftest/ib_write_bw-8M.log", 8388608, 64 * 8 / 24056.72 * 1e6}}) {
    const Source source{shared_path("formats") / spot.file, 2, spot.ranks_per_node, RankMapping::block,
                        spot.benchmarks};
    std::vector<double> times;
    for (const Measurement& m : import_logs({&source, 1}).measurements) {
      times.push_back(m.size == Bytes(spot.size) ? m.time_us : 0);
    }
    EXPECT_THAT(times, Contains(DoubleNear(spot.time_us, spot.time_us * 1e-6))) << spot.file;
  }
}

}  // namespace
}  // namespace hopcast
