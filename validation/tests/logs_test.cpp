// Logs as tools, launchers and people leave them. The files in logs/ have invented hosts and numbers.

#include "sim/units/text.hpp"
#include "validation/comparison/repeats.hpp"
#include "validation/tests/support.hpp"

namespace hopcast {
namespace {

using testing::Contains;
using testing::Each;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

std::string sample(const std::string& name) {
  return read_text_file(source_path("validation/tests/logs") / (name + ".log"), longest_log_file);
}

std::string with_each_replaced(std::string text, const std::string& old, const std::string& fresh) {
  for (auto at = text.find(old); at != std::string::npos; at = text.find(old, at + fresh.size())) {
    text.replace(at, old.size(), fresh);
  }
  return text;
}

/// Each row's benchmark with its keys, and its method.
std::vector<std::string> kinds_of(const std::string& text, const Source& source = {}) {
  std::vector<std::string> kinds;
  for (const Measurement& m : import_text(text, source).measurements) {
    kinds.push_back(fmt::format("{} {}", m.title(), method_names.at(static_cast<std::size_t>(m.method))));
  }
  return kinds;
}

std::string notes_on(const std::string& text, const Source& source = {}) {
  return fmt::format("{}", fmt::join(import_text(text, source).notes, "\n"));
}

std::string refusal_of(const std::string& text, const Source& source = {}) {
  return refusal([&] { import_text(text, source); });
}

std::string imb_table(const std::string& version, const std::string& flags, const std::string& benchmark) {
  return fmt::format(
      "# Intel(R) MPI Benchmarks {}, MPI-1 part\n# Calling sequence was:\n# ./IMB-MPI1 {}\n"
      "# Minimum message length in bytes: 0\n# Benchmarking {}\n# #processes = 4\n"
      "#bytes #repetitions t_max[usec]\n64 1000 5.00\n",
      version, flags, benchmark);
}

TEST(LogLines, LoseRanksAndDates) {
  EXPECT_THAT(
      rows_of(sample("osu-prepend-rank")),
      ElementsAre("ping-pong 2x1 1 mean 1.5", "ping-pong 2x1 1024 mean 2.25", "ping-pong 2x1 65536 mean 11"));
  EXPECT_THAT(
      rows_of(sample("imb-ci-timestamps")),
      ElementsAre("ping-pong 2x1 0 max 1.5", "ping-pong 2x1 1024 max 2.25", "ping-pong 2x1 65536 max 11"));
}

TEST(LogLines, LoseAnyPrefixThatKeepsItsForm) {
  for (const char* name :
       {"osu-tail-columns", "imb-uniband", "nccl-split-groups", "perftest-run-infinitely"}) {
    const std::string log = sample(name);
    for (const char* form :
         {"2026-01-31T23:59:{}.123Z ", "[{:7}.5] ", "node{}: ", "Jan 31 9:00:{} n1 job[7]: ", "> ",
          "#12 0.{} ", "{:6}\t", "[pod/launcher-x7k] [{}] ", "\033[1;3{}m"}) {
      std::string prefixed;
      for (int number = 5; const std::string_view line : split(log, '\n')) {
        prefixed += fmt::format(fmt::runtime(form), number++) + std::string(line) + "\n";
      }
      EXPECT_EQ(rows_of(prefixed), rows_of(log)) << name << " after " << form;
    }
    EXPECT_EQ(rows_of(with_each_replaced(log, " ", "\u00A0")), rows_of(log)) << name;
    EXPECT_EQ(rows_of(with_each_replaced(log, "\n", "\033(B\033[0m\033[K\r\n\033]0;title\a")), rows_of(log))
        << name;
  }
}

TEST(LogLines, KeepAPrefixToItsOwnRun) {
  EXPECT_THAT(rows_of(sample("imb-ci-timestamps") + sample("osu-tail-columns")), SizeIs(4));
}

TEST(LogLines, ARowCutWithinANumberIsSkippedWithANote) {
  const std::string cut = sample("osu-cut");
  for (const std::string& log : {cut, cut + "\n", cut + "0.6"}) {
    EXPECT_EQ(rows_of(log).back(), "ping-pong 2x1 2097152 mean 175.86");
    EXPECT_THAT(notes_on(log), HasSubstr("cut within a number, from line 25"));
  }
  EXPECT_EQ(rows_of(cut + "0.62").back(), "ping-pong 2x1 4194304 mean 350.62");
  const std::string two_runs = cut + sample("osu-tail-columns");
  EXPECT_THAT(rows_of(two_runs), AllOf(SizeIs(23), Contains(StartsWith("stream"))));
  EXPECT_THAT(notes_on(two_runs), HasSubstr("cut within a number"));
  // A rate has no decimals, but its column is aligned.
  EXPECT_THAT(rows_of(sample("imb-uniband") + "           16         1000        76.8      4800000\n"
                                              "           32         1000       153.6      480"),
              SizeIs(2));
}

TEST(LogLines, ATableWithoutItsTitleIsNotGuessedAt) {
  EXPECT_THAT(refusal_of("# Size Latency (us)\n8 1.50\n"), HasSubstr("its title is missing"));
  EXPECT_THAT(refusal_of("#bytes #repetitions t[usec]\n8 1000 1.50\n"),
              HasSubstr("\"# Benchmarking\" is missing"));
  EXPECT_THAT(refusal_of("# OSU MPI Partitioned Latency Test v7.5\n# Size Latency (us)\n8 1.50\n"),
              HasSubstr("the benchmark is unknown"));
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
