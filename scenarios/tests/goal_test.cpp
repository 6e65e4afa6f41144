#include <sstream>

#include "protocols/runtime/deadlock.hpp"
#include "scenarios/tests/support.hpp"
#include "scenarios/traces/goal_reader.hpp"
#include "sim/process/heartbeat.hpp"
#include "sim/process/interruption.hpp"

namespace hopcast {
namespace {

Result replay_text(const std::string& goal, const Settings& settings = {}) {
  return replay_file(ScratchFolder().write("a.goal", goal), settings);
}

std::string send_then_receive_ring(int size) {
  std::string goal = "num_ranks 3\n";
  for (int rank = 0; rank < 3; ++rank) {
    goal += fmt::format("rank {} {{\na: send {}b to {} tag 4\nb: recv {}b from {} tag 4\nb requires a\n}}\n",
                        rank, size, (rank + 1) % 3, size, (rank + 2) % 3);
  }
  return goal;
}

TEST(Goal, ARingCompletesAtTheEagerLimitAndDeadlocksAboveIt) {
  EXPECT_EQ(time_of(replay_text(send_then_receive_ring(65536))), eager_time(kibibytes(64)));
  EXPECT_THAT(refusal<Deadlock>([] { replay_text(send_then_receive_ring(65537)); }),
              AllOf(HasSubstr("rank 2 waits to send 65537 B to rank 0 with tag 4"), HasSubstr("eager limit"),
                    HasSubstr("(65536 B)")));
}

TEST(Goal, TheEagerLimitIsNotBlamedForAWrongTag) {
  EXPECT_THAT(refusal<Deadlock>([] {
                replay_text("num_ranks 2\nrank 0 { send 1Mb to 1 tag 1 }\nrank 1 { recv 1Mb from 0 tag 2 }");
              }),
              AllOf(HasSubstr("tag 2"), Not(HasSubstr("eager"))));
}

TEST(Goal, RequiresWaitsForTheEndAndIrequiresForTheStart) {
  const auto with = [](const char* relation) {
    return time_of(
        replay_text(fmt::format("num_ranks 1\nrank 0 {{\nc {} b\na: calc 50\nb: calc 1000\nb requires a\n"
                                "c: calc 3000 cpu 1\n}}",
                                relation)));
  };
  EXPECT_EQ(with("requires"), nanoseconds(50 + 1000 + 3000));
  EXPECT_EQ(with("irequires"), nanoseconds(50 + 3000));
}

TEST(Goal, StepsShareACpuOrANicUnlessTheyNameAnother) {
  EXPECT_EQ(time_of(replay_text("num_ranks 1\nrank 0 { calc 700; calc 700; calc 1000 cpu 3 }")),
            nanoseconds(1400));
  const auto two_sends = [](int nic) {
    return fmt::format(
        "num_ranks 2\nrank 0 {{ send 10001b to 1; send 10001b to 1 cpu 1 nic {} }}\n"
        "rank 1 {{ recv 10001b from -1 tag -1; recv 10001b from -1 tag -1 cpu 1 }}",
        nic);
  };
  EXPECT_EQ(time_of(replay_text(two_sends(0))), eager_time(Bytes(10001)) + g + 10000 * G);
  EXPECT_EQ(time_of(replay_text(two_sends(1))), eager_time(Bytes(10001)));
  EXPECT_THAT(refusal([&] { replay_text(two_sends(1), {{"machine.rails", "1"}}); }), HasSubstr("nic 1"));
}

TEST(Goal, AWildcardLeavesACollectivesMessageToItsOwnReceive) {
  const std::string sender = "num_ranks 2\nrank 0 { send 1b to 1 tag 1000001; send 1b to 1 tag 7 }\n";
  EXPECT_EQ(time_of(replay_text(
                sender + "rank 1 { a: recv 1b from 0 tag -1; b: recv 1b from 0 tag 1000001; b requires a }")),
            o + eager_time(Bytes(1)) + o);
  EXPECT_EQ(time_of(replay_text(sender + "rank 1 { recv 1b from 0 tag -1; recv 1b from 0 tag -1 }")),
            o + eager_time(Bytes(1)));
}

TEST(Goal, AnHourKeepsItsPicoseconds) {
  EXPECT_EQ(replay_text("num_ranks 2\nrank 0 { a: calc 3600000000000; b: send 2b to 1; b requires a }\n"
                        "rank 1 { recv 2b from 0 }")
                .time_us,
            (seconds(3600) + eager_time(Bytes(2))).microseconds());
}

TEST(Goal, ReadsTextAsPeopleSaveIt) {
  const Result result = replay_text(
      "\xEF\xBB\xBF// a title\r\nNUM_RANKS 2\r\n\r\n/* two\r\nlines */ Rank 1\r\n{\r\n\tRECV 1024 B FROM 0 # "
      "why\r\n}\r\n"
      "rank 0{ first : calc 1.5us\r\nthen: Send 1K to 1 cpu 0 tag 0 // last\r\nthen REQUIRES first}");
  EXPECT_EQ(time_of(result), nanoseconds(1500) + eager_time(kibibytes(1)));
}

TEST(Goal, LinesMayEndInACarriageReturnAlone) {
  std::string goal = send_then_receive_ring(1024);
  std::ranges::replace(goal, '\n', '\r');
  EXPECT_EQ(time_of(replay_text(goal)), eager_time(kilobyte));
}

TEST(Goal, BrokenTextIsRefusedWithItsLine) {
  for (const auto& [statements, message] : std::vector<std::pair<std::string, std::string>>{
           {"a: put 8b to 1 }", "line 3: the operation \"put\""},
           {"a: send 8b to 2 }", "line 3: the rank is 2"},
           {"a: send 8b to -1 }", "line 3: only a recv"},
           {"a: send -8b to 0 }", "line 3: the size: \"-8b\" is negative"},
           {"a: send 8b from 0 }", "line 3: expected \"to\""},
           {"a: send 8b to 0 tag 1 tag 2 }", "line 3: expected the end of the line"},
           {"a: calc 99999999999999999999 }", "line 3: the duration"},
           {"a: calc 1\na: calc 2 }", "line 4: this rank already has the label"},
           {"a: calc 1\na requires b }", "line 4: this rank has no operation labelled \"b\""},
           {"a: calc 1\nb: calc 1\nb requires a\na irequires a }", "line 6: \"a\" depends on itself"},
           {"a: calc 1\n", "line 4: expected an operation or \"}\", found the end of the file"},
           {"a: calc 1\nrank 1 { }", "line 4: the block before"},
           {"a: send 8b to 1 }", "line 3: rank 1 has no block"},
           {"}\nrank 0 { }", "line 4: rank 0 has a block already"},
           {"/* open", "line 3: this comment"}}) {
    const std::string goal = "num_ranks 2\nrank 0 {\n" + statements;
    EXPECT_THAT(refusal([&] { read_goal(goal, "a.goal"); }), HasSubstr("a.goal: " + message));
  }
  EXPECT_THAT(refusal([] { read_goal("num_ranks 99999999999", "a.goal"); }), HasSubstr("at most"));
}

TEST(Goal, TheTraceSetsTheRankCount) {
  const std::string goal = send_then_receive_ring(8);
  EXPECT_EQ(replay_text(goal, {{"machine.nodes", "8"}}).messages, 3);
  EXPECT_THAT(refusal([&] { replay_text(goal, {{"machine.nodes", "2"}}); }),
              HasSubstr("the trace has 3 ranks"));
  EXPECT_THAT(replay_text("num_ranks 3\nrank 0 { calc 1 }").notes,
              ElementsAre(HasSubstr("no block for 2 ranks")));
}

TEST(SharedGoal, AgreesWithLogGOPSimToTheNanosecond) {
  std::ifstream table(shared_path("goal/expected.csv"));
  if (!table) {
    GTEST_SKIP();
  }
  std::string line;
  std::getline(table, line);
  int rows = 0;
  for (; std::getline(table, line); ++rows) {
    std::array<std::string, 6> field;
    std::istringstream fields(line);
    std::ranges::for_each(field, [&](std::string& each) { std::getline(fields, each, ','); });
    const std::string loggp = fmt::format(R"({{"L": "{}ns", "o": "{}ns", "g": "{}ns", "G": "{}ns/B"}})",
                                          field[1], field[2], field[3], field[4]);
    EXPECT_EQ(time_of(replay_file(shared_path("goal/" + field[0]), {{"machine.loggp", loggp}})),
              nanoseconds(std::stoll(field[5])))
        << line;
  }
  EXPECT_GT(rows, 0);
}

TEST(SharedGoal, RealFilesRunOrAreRefusedByName) {
  const std::filesystem::path folder = shared_path("formats/goal");
  if (!std::filesystem::exists(folder)) {
    GTEST_SKIP();
  }
  EXPECT_EQ(replay_file(folder / "binary_tree_32.goal").messages, 31);
  EXPECT_EQ(replay_file(folder / "traced-4-ranks.goal").messages, 59);
  EXPECT_EQ(time_of(replay_file(folder / "non_blocking.goal")), nanoseconds(1000 + 2000 + 4000) + o);
  EXPECT_THAT(refusal([&] { replay_file(folder / "portals-extension.goal"); }),
              HasSubstr("line 3: the operation \"append\""));
}

TEST(Goal, AStepWaitsForAllOfManyAndReleasesMany) {
  const std::string fan = R"(num_ranks 1
    rank 0 { first: calc 1; a: calc 10 cpu 1; b: calc 30 cpu 2; c: calc 20 cpu 3; last: calc 100
      a requires first; b requires first; c requires first; last requires a; last requires b; last requires c })";
  EXPECT_EQ(time_of(replay_text(fan)), nanoseconds(1 + 30 + 100));
}

TEST(Goal, ReadingTellsOfItsProgressAndCanBeInterrupted) {
  const std::string text =
      fmt::format("num_ranks 1\nrank 0 {{\n{0}calc 1\n{0}calc 1\n}}", std::string(5'000'000, ' '));
  std::stop_source source;
  const InterruptionScope scope(source.get_token());
  std::vector<std::string> heard;
  const HeartbeatScope heartbeats([&](std::string_view status) {
    heard.emplace_back(status);
    source.request_stop();
  });
  EXPECT_THROW(read_goal(text, "a.goal"), Interrupted);
  EXPECT_THAT(heard, ElementsAre("50% of the trace read"));
}

}  // namespace
}  // namespace hopcast
