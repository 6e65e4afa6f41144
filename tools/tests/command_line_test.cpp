#include <nlohmann/json.hpp>

#include "sim/units/text.hpp"
#include "tools/report/table.hpp"
#include "tools/tests/support.hpp"

namespace hopcast {
namespace {

class CommandLineTest : public testing::Test {
 protected:
  ScratchFolder folder;
  // 2o + L + (s - 1)G is 1.3 us for one byte, and 2.323 us for 1 KiB.
  std::string scenario = folder.write("a.json", R"({
    "machine": {"loggp": {"L": "900ns", "o": "200ns", "g": "100ns", "G": "1ns/B"}},
    "workload": {"type": "ping-pong"}, "sweep": {"workload.size": [1, "1K"]}})");
};

TEST_F(CommandLineTest, TheTableHasUnitsAndLeavesOutWhatNeverVaries) {
  EXPECT_EQ(hopcast_with({"run", scenario}).out,
            "workload.size      time  bytes\n"
            "          1 B  1.300 us    2 B\n"
            "        1 KiB  2.323 us  2 KiB\n"
            "--wide adds messages.\n");
  EXPECT_EQ(hopcast_with({"run", scenario, "--wide"}).out,
            "workload.size      time  messages  bytes\n"
            "          1 B  1.300 us         2    2 B\n"
            "        1 KiB  2.323 us         2  2 KiB\n");
}

TEST_F(CommandLineTest, SweptTimesAndRatesAlsoComeAsNumbers) {
  const std::string csv = hopcast_with({"run", scenario, "--format", "csv", "--sweep", "machine.loggp.L=2ms",
                                        "--sweep", "machine.link.rate=8Gb/s"})
                              .out;
  EXPECT_THAT(csv, AllOf(HasSubstr(",machine.loggp.L_us,machine.link.rate_MBps\n"),
                         testing::EndsWith(",2000,1000\n")));
}

TEST_F(CommandLineTest, ListsChoicesOnceForAllKeysThatHaveThem) {
  EXPECT_THAT(hopcast_with({"list"}).out, HasSubstr("\nmachine.preset, machine.sites.preset\n"));
}

TEST_F(CommandLineTest, CsvAndJsonHaveExactNumbers) {
  EXPECT_EQ(hopcast_with({"run", scenario, "--format", "CSV"}).out,
            "workload.size,time_us,messages,bytes,control_messages,wasted_rtrs\n1,1.3,2,2,0,0\n1024,2.323,2,"
            "2048,0,0\n");
  EXPECT_EQ(
      Json::parse(hopcast_with({"run", "--sweep", "workload.size=1K", scenario, "--format", "json"}).out),
      Json::parse(R"({"version": 1, "results": [
              {"parameters": {"workload.size": 1024}, "striping": "none", "time_us": 2.323, "messages": 2, "bytes": 2048,
               "control_messages": 0, "wasted_rtrs": 0}]})"));
}

TEST_F(CommandLineTest, BadInputIsStatusTwoAndLeavesTheOutputWhole) {
  const std::string output = folder.path("times.csv");
  EXPECT_EQ(hopcast_with({"run", scenario, "--set", "workload.size=1", "-o", output}).status, 0);
  const Exit bad = hopcast_with({"run", scenario, "--set", "machine.ndoes=4", "-o", output});
  EXPECT_EQ(bad.status, 2);
  EXPECT_THAT(bad.err, HasSubstr("\"machine.nodes\""));
  EXPECT_EQ(read_text_file(output, mebibytes(1)),
            "time_us,messages,bytes,control_messages,wasted_rtrs\n1.3,2,2,0,0\n");
}

TEST_F(CommandLineTest, MisuseIsStatusTwo) {
  for (const std::vector<std::string>& arguments : std::vector<std::vector<std::string>>{
           {},
           {"walk"},
           {"run"},
           {"run", folder.path("absent.json")},
           {"run", scenario, "--set", "seed"},
           {"run", scenario, "--format", "xml"},
           {"run", scenario, "-o", scenario},
           {"list", "nothing"},
           {"run", scenario, "--set", "machine.loggp.o_send=1us", "--sweep", "machine.loggp.o=1us,2us"},
           {"run", scenario, "-o", folder.path("absent/out")},
           {"run", scenario, "--set", "seed=1", "--sweep", "seed=2,3"}}) {
    const Exit exit = hopcast_with(arguments);
    EXPECT_EQ(exit.status, 2) << exit.err;
    EXPECT_EQ(exit.out, "");
    EXPECT_NE(exit.err, "");
  }
}

TEST_F(CommandLineTest, ADeadlockIsStatusThreeWithNoTime) {
  folder.write("stuck.goal", "num_ranks 2\nrank 0 { recv 8b from 1 tag 5 }\nrank 1 { }");
  const Exit exit = hopcast_with({"run", folder.write("stuck.json", R"({"extends": "a.json", "sweep": null,
                                  "workload": {"type": "trace", "file": "stuck.goal"}})")});
  EXPECT_EQ(exit.status, 3);
  EXPECT_EQ(exit.out, "");
  EXPECT_THAT(exit.err, HasSubstr("rank 0 waits to receive 8 B from rank 1 with tag 5"));
}

TEST_F(CommandLineTest, DescribesAFabricAndItsOwnDrawingAlike) {
  const std::string machine = folder.write(
      "machine.json",
      R"({"machine": {"preset": "infiniband-edr", "nodes": 32, "topology": {"type": "fat-tree", "radix": 12, "oversubscription": 2}}})");
  const Json expected = Json::parse(
      R"({"version": 1, "nodes": 32, "rails": 1, "switches": 6, "links": 48, "node_links": 32, "switch_links": 16, "diameter": 4, "oversubscription": 2, "partitions": 1})");
  EXPECT_EQ(Json::parse(hopcast_with({"topology", machine, "--format", "json"}).out), expected);
  EXPECT_EQ(hopcast_with({"topology", machine, "-o", folder.path("a.dot")}).status, 0);
  EXPECT_EQ(Json::parse(hopcast_with({"topology", folder.path("a.dot"), "--format", "json"}).out), expected);
}

TEST_F(CommandLineTest, ResultsByRankHaveARowForEachPointAndRank) {
  EXPECT_EQ(
      hopcast_with({"run", scenario, "--by", "rank", "--sweep", "workload.size=1", "--format", "csv"}).out,
      "workload.size,rank,node,time_us,busy_us,messages,bytes\n1,0,node0,2.6,0.4,1,1\n1,1,node1,1.5,0.4,1,"
      "1\n");
}

TEST_F(CommandLineTest, VerifiesACollectiveAndNothingElse) {
  const Exit exit = hopcast_with(
      {"check", scenario, "--verify", "--set", R"(workload={"type": "collective", "operation": "scan"})"});
  EXPECT_EQ(exit.status, 0);
  EXPECT_THAT(exit.err, HasSubstr("verified: recursive-doubling is correct"));
  EXPECT_EQ(hopcast_with({"check", scenario, "--verify"}).status, 2);
}

TEST(CommandLine, DescribesItself) {
  EXPECT_THAT(hopcast_with({"--help"}).out, HasSubstr("Examples:"));
  EXPECT_THAT(hopcast_with({"--version"}).out, testing::MatchesRegex("hopcast [0-9.]+\n"));
  EXPECT_THAT(hopcast_with({"list"}).out,
              AllOf(HasSubstr("infiniband-edr"), HasSubstr("ring-shift"), HasSubstr("pairwise")));
  EXPECT_THAT(hopcast_with({"list", "workloads"}).out,
              AllOf(HasSubstr("stream"), Not(HasSubstr("infiniband"))));
  EXPECT_THAT(hopcast_with({"list", "infiniband-edr"}).out, HasSubstr("fitted"));
}

TEST(CommandLine, ListsTheCollectivesOnceAndApartFromLocalOperations) {
  const std::string text = hopcast_with({"list", "operations"}).out;
  EXPECT_THAT(text, testing::ContainsRegex("\n  reduce +size is the vector\n"));
  EXPECT_THAT(text, HasSubstr("workload.operation (local)\n"));
  EXPECT_EQ(text.find("\n  alltoallv"), text.rfind("\n  alltoallv"));
}

TEST(CommandLine, NamesItsFlagsAndLeavesTheUsersTextAlone) {
  EXPECT_THAT(hopcast_with({"validate", "absent.log"}).err, HasSubstr("logs and --against with"));
  EXPECT_THAT(hopcast_with({"run", "`nodes`.json"}).err, HasSubstr("`nodes`.json"));
}

TEST(Docs, TheReferenceIsCurrent) {
  EXPECT_TRUE(read_text_file(source_path("docs/reference.md"), mebibytes(1)) ==
              hopcast_with({"schema", "--format", "table"}).out)
      << "run: build/bin/hopcast schema --format table -o docs/reference.md";
}

TEST(Examples, RunAndGiveTheSameRowsOnceResolved) {
  const ScratchFolder folder;
  for (const auto& entry : std::filesystem::directory_iterator(source_path("scenarios/examples"))) {
    if (entry.path().extension() == ".json") {
      const Exit direct = hopcast_with({"run", entry.path(), "--format", "csv"});
      EXPECT_EQ(direct.status, 0) << entry.path() << direct.err;
      const std::string resolved = folder.write("resolved.json", hopcast_with({"check", entry.path()}).out);
      EXPECT_EQ(hopcast_with({"run", resolved, "--format", "csv", "-j", "2"}).out, direct.out)
          << entry.path();
    }
  }
}

TEST(Csv, UsersTextStaysText) {
  EXPECT_EQ(as_csv({{{"a", {"=1+1"}}, {"b", {"x,\"y\""}}}}), "a,b\n'=1+1,\"x,\"\"y\"\"\"\n");
}

}  // namespace
}  // namespace hopcast
