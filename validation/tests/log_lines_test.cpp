// Logs as terminals, launchers, loggers and killed jobs leave them.

#include "validation/tests/support.hpp"

namespace hopcast {
namespace {

using testing::Contains;
using testing::SizeIs;
using testing::StartsWith;

constexpr const char* osu_latencies =
    "# OSU MPI Latency Test v5.8\n# Size          Latency (us)\n8                       1.50\n"
    "1024                    2.25\n";
constexpr const char* osu_bandwidths =
    "# OSU MPI Bandwidth Test v5.8\n# Size      Bandwidth (MB/s)\n8                      32.00\n"
    "1024                 2048.00\n";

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

TEST(LogLines, LoseATagThatIsRepeatedAfterAFlush) {
  const std::string log = sample("nccl-all-datatypes");
  EXPECT_EQ(rows_of(with_each_replaced(with_each_replaced("\n" + log, " -1", " -1[1,0]<stdout>:"), "\n",
                                       "\n[1,0]<stdout>:")),
            rows_of(log));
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

TEST(LogLines, OfSeveralWritersAreSortedOut) {
  for (const auto& [one, other] : {std::pair("n1: ", "n2: "),
                                   {"[1,0]<stdout>:", "[2,0]<stdout>:"},
                                   {"10:00:01 pod-a | ", "10:00:01 pod-b | "},
                                   {"10.0.0.1: ", "10.0.0.2: "}}) {
    std::string log;
    for (std::size_t line = 0; line < 4; ++line) {
      log += fmt::format("{}{}\n{}{}\n", one, split(osu_bandwidths, '\n')[line], other,
                         split(osu_latencies, '\n')[line]);
    }
    // 64 x 8 B at 32 B/us, and 64 x 1024 B at 2048 B/us.
    EXPECT_THAT(rows_of(log), ElementsAre("stream 2x1 8 mean 16", "stream 2x1 1024 mean 32",
                                          "ping-pong 2x1 8 mean 1.5", "ping-pong 2x1 1024 mean 2.25"))
        << one;
    const std::string unlabelled = with_each_replaced(with_each_replaced(log, one, ""), other, "");
    EXPECT_THAT(refusal_of(unlabelled), HasSubstr("interleaves the output of several jobs"));
  }
}

TEST(LogLines, ACutIsSeenAnywhereInTheFile) {
  for (const char* after :
       {"\nslurmstepd: error: *** JOB 7 CANCELLED ***\n", "\n$ ", "\n2097152               190.00\n"}) {
    const std::string log = std::string(osu_latencies) + "1048576                9" + after;
    EXPECT_THAT(rows_of(log), Not(Contains(HasSubstr("1048576")))) << after;
    EXPECT_THAT(notes_on(log), HasSubstr("cut within a number, from line 5"));
  }
  EXPECT_THAT(
      refusal_of("# OSU MPI Bandwidth Test v5.8\n# Size      Bandwidth (MB/s)\n1048576                30"),
      HasSubstr("cut within a number"));
  // Typed rows may lack decimals.
  EXPECT_THAT(rows_of("# OSU MPI Latency Test v5.8\n# Size Latency (us)\n8 1.25\n16 1.75\n32 2\n64 2.5\n"),
              SizeIs(4));
}

TEST(LogLines, NoRowIsLostInSilence) {
  const std::string more = std::string(osu_latencies) +
                           "progress 50%\r2048                    3.00\n"
                           "warning: low memory4096                    4.00\n";
  EXPECT_THAT(rows_of(more), SizeIs(3));
  EXPECT_THAT(notes_on(more), HasSubstr("1 row that no header or order of sizes fits, from line 6"));
  const std::string remark =
      sample("imb-uniband") + "# a remark\n           16         1000        76.8      4800000\n";
  EXPECT_THAT(rows_of(remark), SizeIs(2));
  EXPECT_THAT(notes_on(sample("imb-uniband") + "# All processes entering MPI_Finalize\n8 40.69 0.00000150\n"),
              HasSubstr("no header or order of sizes fits"));
  EXPECT_THAT(rows_of(std::string(osu_latencies) + "# Size Count\n2097152 4\n"), SizeIs(2));
}

TEST(LogLines, ASecondTableNeedsATitleOfItsOwn) {
  const auto from = [](const std::string& log, const char* header) {
    return log.substr(log.rfind('\n', log.find(header)) + 1);
  };
  for (const auto& [log, header] : {std::pair(std::string(osu_latencies), "# Size"),
                                    {sample("imb-uniband"), "#bytes"},
                                    {sample("perftest-four-columns"), "#bytes"}}) {
    EXPECT_EQ(rows_of(log + from(log, header)), rows_of(log));
    EXPECT_THAT(notes_on(log + from(log, header)), HasSubstr("is missing, so the benchmark is not known"));
  }
  const std::string nccl = sample("nccl-wrong-results");
  const std::string open = nccl.substr(0, nccl.find("# Out of bounds"));
  EXPECT_THAT(refusal_of(open + with_each_replaced(from(open, "algbw"), "sum", "none")),
              HasSubstr("does not name its collective"));
}

}  // namespace
}  // namespace hopcast
