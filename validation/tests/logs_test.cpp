// What each benchmark's versions and flags mean. The files in logs/ have invented hosts and numbers.

#include "validation/comparison/repeats.hpp"
#include "validation/tests/support.hpp"

namespace hopcast {
namespace {

using testing::Each;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

std::string imb_table(const std::string& version, const std::string& flags, const std::string& benchmark) {
  return fmt::format(
      "# Intel(R) MPI Benchmarks {}, MPI-1 part\n# Calling sequence was:\n# ./IMB-MPI1 {}\n"
      "# Minimum message length in bytes: 0\n# Benchmarking {}\n# #processes = 4\n"
      "#bytes #repetitions t_max[usec]\n64 1000 5.00\n",
      version, flags, benchmark);
}

TEST(Osu, OldTitlesAndNewColumnsKeepTheirMeaning) {
  // 2 x 64 messages of 1024 B at 1024 B/us, and of 65536 B at 2048 B/us.
  EXPECT_THAT(rows_of(sample("osu-old-bidirectional")),
              ElementsAre("stream 2x1 1024 mean 128", "stream 2x1 65536 mean 4096"));
  EXPECT_THAT(kinds_of(sample("osu-old-bidirectional")), Each("stream (bidirectional) loop"));
  // 64 x 1024 B at 3000 B/us.
  EXPECT_THAT(rows_of(sample("osu-tail-columns")), ElementsAre("stream 2x1 1024 mean 21.8453"));
  EXPECT_THAT(notes_on("# OSU MPI Latency Test v7.4\n# Size Latency (us) Validation P50 Tail Lat(us)\n"
                       "8 1.50 Pass 1.40\n16 1.60 Fail 1.50\n"),
              HasSubstr("failed the benchmark's check, from line 4"));
}

TEST(Osu, GpuBuffersGetANote) {
  const Source job{.nodes = 2, .ranks_per_node = 1};
  const std::string log = sample("osu-cuda-collective");
  EXPECT_THAT(rows_of(log, job), ElementsAre("allreduce 2x1 4 mean 20", "allreduce 2x1 1024 mean 25"));
  EXPECT_THAT(notes_on(log, job), HasSubstr("on a GPU"));
  EXPECT_EQ(
      notes_on("# OSU MPI-CUDA Latency Test v7.0\n# Send Buffer on HOST (H) and Receive Buffer on HOST (H)\n"
               "# Size Latency (us)\n8 1.50\n",
               job),
      "");
}

TEST(Osu, ManyPairsHaveABarrierSinceVersion59) {
  const Source job{.nodes = 2, .ranks_per_node = 16};
  const std::string rate =
      "# OSU MPI Multiple Bandwidth / Message Rate Test v7.4\n# [ pairs: 16 ] [ window size: 64 ]\n"
      "# Size MB/s Messages/s\n8 16.00 2000000.00\n";
  for (const std::string& log : {sample("osu-multi-latency"), rate}) {
    const auto method = [&](const char* version) {
      return import_text(with_each_replaced(log, " v7.4", version), job).measurements.at(0).method;
    };
    EXPECT_EQ(method(" v7.4"), Method::barrier);
    EXPECT_EQ(method(" v5.9"), Method::barrier);
    EXPECT_EQ(method(" v5.8"), Method::loop);
    EXPECT_EQ(method(" v5.3"), Method::loop);
    EXPECT_THAT(notes_on(with_each_replaced(log, " v7.4", ""), job), HasSubstr("names no version"));
  }
}

TEST(Osu, EachDatatypeIsAnExperimentOfItsOwn) {
  const Source job{.nodes = 2, .ranks_per_node = 1};
  const std::string title = "# OSU MPI Allreduce Latency Test v7.4\n# Size Avg Latency(us)\n";
  EXPECT_THAT(kinds_of(title + "# Datatype: MPI_CHAR.\n8 2.00\n# Datatype: MPI_INT.\n4 2.00\n"
                               "# Datatype: MPI_FLOAT.\n# Size Avg Latency(us)\n4 2.00\n",
                       job),
              ElementsAre("allreduce (datatype=char) barrier", "allreduce (datatype=int) barrier",
                          "allreduce barrier"));
  EXPECT_THAT(notes_on(title + "8 2.00\n", job), HasSubstr("MPI_CHAR is assumed"));
  EXPECT_THAT(notes_on(with_each_replaced(title, "7.4", "7.5") + "8 2.00\n", job),
              HasSubstr("MPI_INT is assumed"));
}

TEST(Osu, TheCommandAboveGivesTheWindowTheRanksAndTheRoot) {
  const std::string bandwidth = "# OSU MPI Bandwidth Test v7.4\n# Size Bandwidth (MB/s)\n1024 2048.00\n";
  for (const char* flag : {"-W 8", "-W8", "--window-size=8"}) {  // 8 x 1024 B at 2048 B/us
    EXPECT_THAT(rows_of(fmt::format("+ srun -W 5 -n 2 ./pt2pt/osu_bw {}\n{}", flag, bandwidth)),
                ElementsAre("stream 2x1 1024 mean 4"));
  }
  for (const char* unclear :
       {"", "mpirun osu_bw -W $window\n", "mpirun osu_bw -W 8\nmpirun osu_bw -W 16\n"}) {
    EXPECT_THAT(notes_on(unclear + bandwidth), HasSubstr("default of 64 messages is assumed"));
  }
  const std::string reduce = "# OSU MPI Reduce Latency Test v7.0\n# Size Avg Latency(us)\n8 2.00\n";
  const std::string two_jobs =
      "$ mpirun -np 4 osu_reduce -k rotate\n" + reduce + "$ mpirun -np 16 osu_reduce -k fixed:3\n" + reduce;
  EXPECT_THAT(rows_of(two_jobs, {.nodes = 2}), ElementsAre("reduce 2x2 8 mean 2", "reduce 2x8 8 mean 2"));
  EXPECT_THAT(kinds_of(two_jobs, {.nodes = 2}),
              ElementsAre("reduce (root_shift) barrier", "reduce (root=3) barrier"));
  EXPECT_THAT(refusal_of("$ mpirun -np 4 osu_bcast\n" + reduce, {.nodes = 2}), HasSubstr("how many ranks"));
}

TEST(Netgauge, TheBannerNamesThePatternAndTheMode) {
  const auto run = [](const char* flags) {
    return fmt::format(
        "# Info: (0): Netgauge v2.4.6 MPI enabled (P=2) (./netgauge {})\n8 bytes -> 1.50 us == 40.00 "
        "Mbit/s\n",
        flags);
  };
  EXPECT_THAT(refusal_of(run("-m mpi -x 1toN")), HasSubstr("pattern \"1toN\" is not modelled"));
  EXPECT_THAT(notes_on(run("-m tcp")), HasSubstr("mode \"tcp\""));
  EXPECT_EQ(notes_on(run("-x one_one "), {.nodes = 2}), "");
}

TEST(Imb, AnExcerptTakesThePromptsFlagsAndNotAnEarlierRuns) {
  const std::string excerpt =
      "# Benchmarking Bcast\n# #processes = 4\n#bytes #repetitions t_max[usec]\n64 1000 5.00\n";
  EXPECT_THAT(kinds_of("$ mpirun -n 4 IMB-MPI1 -sync off\n" + excerpt +
                           "# All processes entering MPI_Finalize\n" + excerpt,
                       {.nodes = 4}),
              ElementsAre("bcast loop", "bcast barrier"));
}

TEST(Imb, ReadsPureNonblockingCallsAndBlockReduceScatters) {
  EXPECT_THAT(kinds_of(imb_table("2021.7", "", "Iallreduce_pure"), {.nodes = 4}),
              ElementsAre("allreduce (nonblocking) barrier"));
  // #bytes is the block that each rank receives, as the workload's size is.
  EXPECT_THAT(rows_of(imb_table("2021.7", "", "Reduce_scatter_block"), {.nodes = 4}),
              ElementsAre("reduce-scatter-block 4x1 64 max 5"));
}

TEST(Imb, ReduceScatterCountsABlockSince2019Update1) {
  const auto rows = [](const char* version) {
    return rows_of(with_each_replaced(sample("imb-reduce-scatter"), "2021.7", version), {.nodes = 16});
  };
  EXPECT_THAT(rows("2021.7"), Each(StartsWith("reduce-scatter 16x1 1048576 ")));  // 16 x 65536
  EXPECT_THAT(rows("2019 Update 1"), Each(StartsWith("reduce-scatter 16x1 1048576 ")));
  EXPECT_THAT(rows("2019"), Each(StartsWith("reduce-scatter 16x1 65536 ")));
}

TEST(Imb, ListedRanksDecideWhoSharesANode) {
  const Source job{.nodes = 2, .ranks_per_node = 4};
  // Ranks 0 to 3 pair with 4 to 7, which is the workload's default.
  EXPECT_THAT(kinds_of(sample("imb-map"), job), Each("ping-pong (pairs=4) loop"));
  EXPECT_THAT(rows_of(sample("imb-map"), job), Each(StartsWith("ping-pong 2x4")));
  EXPECT_THAT(kinds_of(with_each_replaced(sample("imb-map"), "Multi-PingPong", "Multi-Allreduce"), job),
              Each("allreduce (cyclic groups=4) barrier"));
  EXPECT_THAT(
      rows_of("# Benchmarking PingPong\n# #processes = 2; rank order (rowwise):\n#  0  4\n#\n"
              "# ( 6 additional processes waiting in MPI_Barrier)\n#bytes #repetitions t[usec]\n8 9 1.50\n",
              job),
      ElementsAre("ping-pong 2x1 8 max 1.5"));
  // Without the list, -map 4x2 gives the order 0, 4, 1, 5.
  EXPECT_THAT(rows_of(imb_table("2021.7", "-map 4x2", "Alltoall"), {.ranks_per_node = 4}),
              ElementsAre("alltoall 2x2 64 max 5"));
}

TEST(Imb, AccumulateIsOfThePartThatRanIt) {
  const std::string log = sample("imb-rma-accumulate");
  const char* const between_two = "one-sided (operation=accumulate sync=flush) loop";
  EXPECT_THAT(kinds_of(log), ElementsAre(between_two));
  EXPECT_THAT(kinds_of(log.substr(log.find('\n'))), ElementsAre(between_two));
  EXPECT_THAT(kinds_of(with_each_replaced(log, "MPI-RMA", "MPI-2")),
              ElementsAre("one-sided (operation=accumulate sync=fence targets=root) loop"));
}

TEST(Imb, TheWindowFollowsTheVersionAndTheFlag) {
  // 256, 64 and 48 messages at 4.8 a microsecond.
  const std::string log = sample("imb-uniband");
  EXPECT_THAT(rows_of(log), ElementsAre("stream 2x1 8 max 53.3333"));
  EXPECT_THAT(notes_on(log), HasSubstr("-window_size 256 is assumed"));
  EXPECT_THAT(rows_of(with_each_replaced(log, "2021.7", "2021.1")), ElementsAre("stream 2x1 8 max 13.3333"));
  const std::string told =
      with_each_replaced(log, "part\n", "part\n# Calling sequence was:\n# a.out -window_size 48 Uniband\n");
  EXPECT_THAT(rows_of(told), ElementsAre("stream 2x1 8 max 10"));
  EXPECT_THAT(kinds_of(told), ElementsAre("stream (window=48) loop"));
}

TEST(Imb, CollectivesFollowTheVersionAndTheFlagsOfTheirOwnRun) {
  const std::string log = imb_table("4.1", "", "Bcast") + imb_table("2018", "-sync off", "Bcast") +
                          imb_table("2021.7", "-root_shift 1", "Bcast") + imb_table("2017", "", "Bcast") +
                          imb_table("2021.7", "-red_data_type double", "Allreduce");
  EXPECT_THAT(kinds_of(log, {.nodes = 4}),
              ElementsAre("bcast (root_shift) loop", "bcast loop", "bcast (root_shift) barrier",
                          "bcast barrier", "allreduce (datatype=double) barrier"));
  EXPECT_EQ(notes_on(log, {.nodes = 4}), "");
}

TEST(Imb, P2pPrintsTheMeanOverRanks) {
  EXPECT_THAT(rows_of(with_each_replaced(sample("imb-ci-timestamps"), "10:00:00", "")
                          .insert(0, "# Intel(R) MPI Benchmarks 2021.7, IMB-P2P part\n")),
              Each(HasSubstr(" mean ")));
}

TEST(NcclTests, AsksWhereTheNumbersFitTwoPrograms) {
  EXPECT_THAT(refusal_of(sample("nccl-sendrecv-unnamed")),
              HasSubstr("allreduce or ring-shift; give `benchmarks`"));
  const auto shifts = ElementsAre("ring-shift 2x2 1048576 mean 100", "ring-shift 2x2 2097152 mean 190",
                                  "ring-shift 2x2 4194304 mean 370");
  const std::string four = sample("nccl-sendrecv-four");
  EXPECT_THAT(rows_of(four, {.benchmarks = {"ring-shift"}}), shifts);
  EXPECT_THAT(rows_of(four), shifts);  // an allreduce's bus bandwidth would be 1.5 times the algorithm's
  EXPECT_THAT(refusal_of(four, {.benchmarks = {"allreduce"}}),
              HasSubstr("those of ring-shift, and not of allreduce"));
  EXPECT_THAT(kinds_of("$ sendrecv_perf\n" + sample("nccl-sendrecv-unnamed")),
              Each("ring-shift (steps=1) loop"));
}

TEST(NcclTests, IsNamedByItsOwnRunAlone) {
  const std::string shifts = sample("nccl-sendrecv-four");
  const auto are_shifts = Each("ring-shift (steps=1) loop");
  EXPECT_THAT(kinds_of("# Collective test starting: alltoall_perf\n# nThread 1 nGpus 1\n# Using "
                       "devices\nTest CUDA failure\n" +
                       shifts),
              are_shifts);
  EXPECT_THAT(kinds_of("$ cd /data/hypercube_perf_results/\n" + shifts), are_shifts);
  // On 4 ranks the bus bandwidth of an allreduce is 1.5 times the algorithm's, and on 2 the two are equal.
  EXPECT_THAT(notes_on("# Collective test starting: all_reduce_perf\n" + shifts),
              HasSubstr("not those of allreduce on 4 ranks"));
  const std::string half_listed =
      with_each_replaced(with_each_replaced(sample("nccl-all-datatypes"), "Rank  2", ""), "Rank  3", "");
  EXPECT_THAT(refusal_of("# Collective test starting: all_reduce_perf\n" + half_listed),
              HasSubstr("but of more"));
  EXPECT_THAT(rows_of("$ mpirun sendrecv_perf -a 3\n" + shifts), Each(HasSubstr(" max ")));
}

TEST(NcclTests, KeepsDatatypesApart) {
  const std::string log = sample("nccl-all-datatypes");
  EXPECT_THAT(rows_of(log), ElementsAre("allreduce 2x2 1048576 mean 125", "allreduce 2x2 2097152 mean 237.5",
                                        "allreduce 2x2 4194304 mean 462.5", "allreduce 2x2 1048576 mean 100",
                                        "allreduce 2x2 2097152 mean 190", "allreduce 2x2 4194304 mean 370"));
  EXPECT_EQ(kinds_of(log).at(2), "allreduce (datatype=int8) loop");
  EXPECT_EQ(kinds_of(log).at(3), "allreduce loop");
}

TEST(NcclTests, CopiesWithoutMpiAreNoJobOnTwoNodes) {
  const std::string log = sample("nccl-two-lone-copies");
  EXPECT_THAT(refusal_of(log, {.benchmarks = {"allreduce"}}), HasSubstr("2 runs of one rank each"));
  std::string two_gpus = with_each_replaced(log, "0.00 ", "174.76 ");
  for (const char* host : {"alpha", "beta"}) {
    two_gpus = with_each_replaced(two_gpus, fmt::format("{} device", host),
                                  fmt::format("{0} device 0\n# Rank 1 Group 0 Pid 1 on {0} device", host));
  }
  EXPECT_THAT(rows_of(two_gpus),
              ElementsAre("allreduce 1x2 1048576 mean 6", "allreduce 1x2 1048576 mean 6.1"));
}

TEST(NcclTests, ABlockIsAShareOfItsGroup) {
  const std::string log = sample("nccl-split-groups");
  EXPECT_THAT(rows_of(log), ElementsAre("allgather 2x2 524288 mean 100", "allgather 2x2 1048576 mean 190",
                                        "allgather 2x2 2097152 mean 370"));
  EXPECT_THAT(kinds_of(log), Each("allgather (datatype=float grouping=cyclic groups=2) loop"));
}

TEST(NcclTests, WrongResultsAreSkippedWithANote) {
  EXPECT_THAT(rows_of(sample("nccl-wrong-results")), ElementsAre("allreduce 2x2 1048576 mean 100"));
  EXPECT_THAT(notes_on(sample("nccl-wrong-results")),
              HasSubstr("failed the benchmark's check, from line 13"));
  const std::string in_place = with_each_replaced(sample("nccl-wrong-results"), "4096     20.0", "0 20.0");
  EXPECT_THAT(rows_of(in_place), SizeIs(2));
  EXPECT_THAT(notes_on(in_place), HasSubstr("in line 13 the in-place call"));
}

TEST(NcclTests, ReadsABlankColumnAndATableAlone) {
  const auto quarters = ElementsAre("alltoall 2x2 262144 mean 100", "alltoall 2x2 524288 mean 190",
                                    "alltoall 2x2 1048576 mean 370");
  EXPECT_THAT(rows_of(sample("nccl-alltoall-blank-redop"), {.benchmarks = {"alltoall"}}), quarters);
  const std::string table = sample("nccl-table-only");
  EXPECT_THAT(rows_of(table, {.nodes = 2, .ranks_per_node = 2, .benchmarks = {"allreduce"}}),
              ElementsAre("allreduce 2x2 1048576 mean 100", "allreduce 2x2 2097152 mean 190",
                          "allreduce 2x2 4194304 mean 370"));
  EXPECT_THAT(rows_of(with_each_replaced(table, "sum", "none"),
                      {.nodes = 2, .ranks_per_node = 2, .benchmarks = {"alltoall"}}),
              quarters);
  EXPECT_THAT(refusal_of(table, {.benchmarks = {"allreduce"}}), HasSubstr("how many ranks"));
}

TEST(Perftest, ReadsEveryRowByItsColumnsNames) {
  // 64 x 65536 B at 5000 x 2^20 B/s; then 64 messages at 0.176, 0.17616 and 0.17584 a microsecond.
  EXPECT_THAT(rows_of(sample("perftest-run-infinitely")),
              ElementsAre("stream 2x1 65536 max 800", "stream 2x1 65536 max 363.636",
                          "stream 2x1 65536 max 363.306", "stream 2x1 65536 max 363.967"));
  EXPECT_THAT(rows_of(sample("perftest-four-columns")), ElementsAre("stream 2x1 65536 max 1333.33"));
  EXPECT_THAT(
      rows_of("Send BW Test\n#bytes #sl #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n"
              "1000000 3 5000 81.00 80.00 0.010000\n"
              "RDMA_Write Latency Test\n#bytes #iterations t_avg[usec] tps average\n2 900 1.25 400000.00\n"),
      ElementsAre("stream 2x1 1000000 max 6400", "ping-pong 2x1 2 max 1.25"));
}

TEST(Perftest, SaysWhatItsSettingsChange) {
  EXPECT_THAT(
      refusal_of(
          "$ ib_write_lat -C n2\nRDMA_Write Latency Test\n#bytes #iterations t_avg[usec]\n2 900 3000.00\n"),
      HasSubstr("processor cycles"));
  EXPECT_THAT(notes_on("allocated GPU buffer address at 0x7f\nRDMA_Write BW Test\nTX depth : 1\n#bytes "
                       "#iterations BW average[Gb/sec]\n2 900 1.00\n"),
              AllOf(HasSubstr("on a GPU"), HasSubstr("TX depth of 1")));
}

TEST(MeasurementCsv, ADatatypeOfNoUseGetsANote) {
  const std::string log =
      "benchmark,nodes,ranks_per_node,size_bytes,time_us,datatype,root_shift\n"
      "reduce,2,1,8,1,MPI_INT,true\nping-pong,2,1,8,1,int,\n";
  EXPECT_THAT(kinds_of(log), ElementsAre("reduce (datatype=int root_shift) once", "ping-pong once"));
  EXPECT_THAT(notes_on(log), HasSubstr("of ping-pong is not used"));
}

TEST(Repeats, ThatDifferTwofoldAreNamedButNoiseIsNot) {
  const auto warnings = [](const std::vector<double>& second_times) {
    std::vector<Measurement> both;
    for (const char* file : {"first", "second"}) {
      for (std::size_t index = 0; index < second_times.size(); ++index) {
        both.push_back(
            measured("ping-pong", Bytes(1 << index), both.size() == index ? 1 : second_times[index]));
        both.back().file = file;
        both.back().statistic =
            both.size() > second_times.size() ? Statistic::mean : Statistic::max;  // as two tools print it
      }
    }
    return unlike_repeats(both);
  };
  EXPECT_THAT(warnings({2, 2, 2, 2, 2}),
              ElementsAre(AllOf(HasSubstr("first:0 and second:0"), HasSubstr("5 of 5"))));
  EXPECT_THAT(warnings({0.3, 0.4, 0.8, 1, 1}), ElementsAre(HasSubstr("2 of 5")));
  EXPECT_THAT(warnings({1.5, 1.5, 9, 1.5, 1.5}), IsEmpty());
}

}  // namespace
}  // namespace hopcast
