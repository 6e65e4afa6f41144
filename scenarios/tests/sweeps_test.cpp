#include <set>

#include "scenarios/sweeps/sweep.hpp"
#include "scenarios/tests/support.hpp"
#include "sim/process/interruption.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::IsEmpty;

/// A ping-pong of s bytes takes 2o + L + (s - 1)G: 0.4 us, L, and 1 ns a byte.
ScenarioSet swept_ping_pong(const std::string& sweep) {
  return ScenarioSet::parse(fmt::format(
      R"({{"machine": {{"loggp": {{"L": "1us", "o": "200ns", "g": "100ns", "G": "1ns/B"}}}},
           "workload": {{"type": "ping-pong"}}, "sweep": {}}})",
      sweep));
}

std::vector<std::string> points_of(const ScenarioSet& set) {
  std::vector<std::string> points;
  for (std::size_t point = 0; point < set.size(); ++point) {
    std::string& text = points.emplace_back();
    for (const auto& [key, cell] : set.parameters(point)) {
      text += (text.empty() ? "" : " ") + cell.exact();
    }
  }
  return points;
}

std::vector<Row> rows_of(const ScenarioSet& set, const SweepOptions& options = {}, int threads = 1) {
  Sweep sweep(set, options);
  sweep.run(threads);
  return sweep.take_rows();
}

std::vector<std::string> lines_of(const std::vector<Row>& rows) {
  std::vector<std::string> lines;
  std::ranges::transform(rows, std::back_inserter(lines), encode);
  return lines;
}

double speedup_of(const Row& row) {
  return std::get<double>(
      std::ranges::find(row.columns, "speedup", &NamedCells::value_type::first)->second.value);
}

TEST(Axes, ShortRangesMixWithValues) {
  ScenarioSet set =
      swept_ping_pong(R"({"workload.size": ["0", "8B:32B:x2", {"from": 100, "to": 120, "step": 20}]})");
  EXPECT_THAT(points_of(set), ElementsAre("0", "8", "16", "32", "100", "120"));
  set.sweep("workload.size", "1, 1K:2K:512");
  EXPECT_THAT(points_of(set), ElementsAre("1", "1024", "1536", "2048"));
  EXPECT_THAT(refusal([&] { set.sweep("workload.size", "1:8"); }), HasSubstr("FROM:TO:STEP"));
}

TEST(Axes, KeysThatVaryTogetherCountOnce) {
  const ScenarioSet set = swept_ping_pong(R"({
    "together": [{"machine.nodes": [2, 4], "workload.size": "8:16:x2"}, {"machine.rails": [1, 2], "seed": [5, 6]}],
    "repetitions": [1, 3]})");
  const auto expected = ElementsAre("2 8 1 5 1", "2 8 1 5 3", "2 8 2 6 1", "2 8 2 6 3", "4 16 1 5 1",
                                    "4 16 1 5 3", "4 16 2 6 1", "4 16 2 6 3");
  EXPECT_THAT(points_of(set), expected);
  EXPECT_THAT(points_of(ScenarioSet::restore(set.saved())), expected);
  EXPECT_THAT(points_of(ScenarioSet::parse(set.resolved())), expected);
  EXPECT_THAT(refusal([] { swept_ping_pong(R"({"together": {"seed": [1, 2], "workload.size": [8]}})"); }),
              HasSubstr("seed has 2 values and workload.size has 1"));
  EXPECT_EQ(swept_ping_pong(R"({"together": {"seed": "1:2000:1", "workload.size": "1:2000:1"}})").size(),
            2000);
}

TEST(Axes, AKeyBetweenTwoGroupsKeepsItsPlaceInPrint) {
  ScenarioSet set =
      swept_ping_pong(R"({"together": {"machine.nodes": [2, 4], "seed": [1, 2]}, "workload.size": [8, 9]})");
  set.sweep("machine.rails", "1,2");
  set.sweep("repetitions", "1,2", "machine.rails");
  EXPECT_EQ(points_of(ScenarioSet::parse(set.merged())), points_of(set));
}

TEST(Sweep, AFailedPointIsARowAndTheRestGoOn) {
  const ScenarioSet set = swept_ping_pong(R"({"workload.peer": [7, 1], "workload.size": [1, 101]})");
  const std::vector<Row> rows = rows_of(set);
  EXPECT_EQ(rows.at(0).failure, Failure::input);
  EXPECT_THAT(rows.at(1).error, HasSubstr("peer"));
  EXPECT_THAT(*rows.at(3).time_us(), DoubleNear(1.5, 1e-9));
  EXPECT_EQ(lines_of(rows_of(set, {}, 3)), lines_of(rows));
  EXPECT_THAT(refusal([&] { rows_of(set, {.is_strict = true}); }), HasSubstr("peer"));
}

TEST(Sweep, AFaultOfEveryPointIsBadInput) {
  ScenarioSet set = swept_ping_pong(R"({"seed": "1:5000:1"})");
  set.set("workload.peer", "7");
  EXPECT_THAT(refusal([&] { rows_of(set); }), HasSubstr("peer"));
}

TEST(Sweep, TheSpeedUpIsOverThePointWithTheBaselinesValue) {
  const ScenarioSet set =
      swept_ping_pong(R"({"machine.loggp.L": ["600ns", "1.6us"], "workload.size": [1, 1001]})");
  const std::vector<Row> rows = rows_of(set, {.baseline = {{"machine.loggp.L", "1600 ns"}}});
  EXPECT_DOUBLE_EQ(speedup_of(rows.at(0)), 2.0 / 1.0);
  EXPECT_DOUBLE_EQ(speedup_of(rows.at(1)), 3.0 / 2.0);
  EXPECT_DOUBLE_EQ(speedup_of(rows.at(3)), 1);
  EXPECT_THAT(refusal([&] { rows_of(set, {.baseline = {{"seed", "1"}}}); }), HasSubstr("is not swept"));
  EXPECT_THAT(refusal([&] { rows_of(set, {.baseline = {{"workload.size", "2"}}}); }),
              HasSubstr("no point has"));
}

TEST(Sweep, ABaselineAmongKeysThatVaryTogetherMustBeOnePoint) {
  const ScenarioSet set =
      swept_ping_pong(R"({"together": {"machine.nodes": [2, 2], "workload.size": [1, 1401]}})");
  EXPECT_THAT(refusal([&] { rows_of(set, {.baseline = {{"machine.nodes", "2"}}}); }),
              HasSubstr("workload.size"));
  EXPECT_DOUBLE_EQ(
      speedup_of(rows_of(set, {.baseline = {{"machine.nodes", "2"}, {"workload.size", "1401"}}}).at(0)), 2);
}

TEST(Shards, ShareOutThePointsEvenlyCountedFromZeroOrOne) {
  for (const int first : {0, 1}) {
    std::multiset<std::size_t> all;
    for (int index = first; index < first + 7; ++index) {
      const Shard shard = Shard::parse(fmt::format("{}/7", index));
      const std::size_t before = all.size();
      for (std::size_t point = 0; point < 100; ++point) {
        if (shard.has(point)) {
          all.insert(point);
        }
      }
      EXPECT_THAT(all.size() - before, testing::AnyOf(14, 15));
    }
    EXPECT_EQ(all.size(), 100);
    EXPECT_EQ(std::set(all.begin(), all.end()).size(), 100);
  }
  for (const char* bad : {"8/7", "0/0", "3", "/4", "a/b", "-1/4"}) {
    EXPECT_THAT(refusal([&] { Shard::parse(bad); }), HasSubstr("shard")) << bad;
  }
}

class JournalTest : public testing::Test {
 protected:
  ScratchFolder folder;
  ScenarioSet set = swept_ping_pong(R"({"machine.loggp.L": ["1us", "2us"], "workload.size": "1:5:1"})");
  SweepOptions options{.extras = {.links = true, .ranks = true}, .journal = folder.path("journal")};
};

TEST_F(JournalTest, CutAtAnyByteItResumesToTheSameRows) {
  const std::vector<std::string> whole = lines_of(rows_of(set, options));
  const std::string text = read_text_file(options.journal, mebibytes(1));
  options.resumes = true;
  for (std::size_t length = 0; length < text.size(); length += 173) {
    folder.write("journal", text.substr(0, length));
    const auto lines = static_cast<std::size_t>(std::ranges::count(text.substr(0, length), '\n'));
    EXPECT_EQ(Sweep(set, options).pending().size(), 10 - std::max<std::size_t>(lines, 1) + 1);
    EXPECT_EQ(lines_of(rows_of(set, options)), whole);
    EXPECT_THAT(Sweep(set, options).pending(), IsEmpty());
  }
}

TEST_F(JournalTest, AChangedKeySweepOrTraceIsRefused) {
  const auto resuming = [&] {
    return refusal([&] { Sweep(set, {.journal = options.journal, .resumes = true}); });
  };
  const auto begin = [&] { rows_of(set, {.journal = options.journal}); };
  begin();
  set.set("machine.loggp.g", "1us");
  EXPECT_THAT(resuming(), HasSubstr("machine.loggp.g has changed"));
  begin();
  EXPECT_TRUE(std::filesystem::exists(folder.path("journal.old")));
  set.sweep("workload.size", "1:6:1");
  EXPECT_THAT(resuming(), HasSubstr("the sweep of workload.size has changed"));

  set = scenario_of(R"({"type": "trace"})",
                    {{"workload.file", folder.write("a.goal", "num_ranks 1\nrank 0 { calc 5 }")}});
  begin();
  set.set("workload.file", folder.write("moved.goal", "num_ranks 1\nrank 0 { calc 5 }"));
  EXPECT_EQ(resuming(), "(nothing was thrown)");
  folder.write("moved.goal", "num_ranks 1\nrank 0 { calc 6 }");
  EXPECT_THAT(resuming(), HasSubstr("workload.file has changed"));
}

TEST_F(JournalTest, AnotherFileOrASecondWriterIsRefused) {
  const Sweep first(set, options);
  EXPECT_THAT(refusal([&] { Sweep(set, options); }), HasSubstr("another sweep"));
  options.journal = folder.write("thesis.tex", "years of work");
  EXPECT_THAT(refusal([&] { Sweep(set, options); }), HasSubstr("no journal"));
  EXPECT_EQ(read_text_file(options.journal, mebibytes(1)), "years of work");
}

TEST_F(JournalTest, ShardsHaveTheRowsOfTheWholeAndMergeIntoIt) {
  options.baseline = {{"workload.size", "5"}};
  const std::vector<std::string> whole = lines_of(rows_of(set, options));
  std::vector<std::filesystem::path> journals;
  for (std::size_t index = 0; index < 3; ++index) {
    options.shard = {index, 3};
    options.journal = journals.emplace_back(folder.path(std::to_string(index)));
    for (const Row& row : rows_of(set, options)) {
      EXPECT_EQ(encode(row), whole.at(row.point));
    }
  }
  EXPECT_EQ(lines_of(merge_journals(journals, options.baseline).rows), whole);
  EXPECT_GT(
      std::ranges::count(merge_journals({journals.data(), 1}, {}).rows, "the point has not run", &Row::error),
      0);
}

// Every later release has to read this.
TEST_F(JournalTest, VersionOneOpens) {
  const std::filesystem::path file = folder.write(
      "saved",
      R"({"journal":1,"hopcast":"0.1.0","links":false,"ranks":false,"counts":false,"fingerprint":{},"scenario":)"
      R"({"values":{},"axes":[{"key":"workload.size","values":["1K",8],"with":"","folder":"/","is_setting":false}]}})"
      "\n"
      R"({"point":1,"columns":{},"deadlock":"stuck"})"
      "\n"
      R"({"point":0,"columns":{"time_us":[2.5,"2.500 us"],"messages":[2]},"notes":["mind"]})"
      "\n");
  const std::vector<Row> rows = merge_journals({&file, 1}, {}).rows;
  EXPECT_EQ(rows.at(0).parameters.at(0).second.exact(), "1024");
  EXPECT_EQ(rows.at(0).time_us(), 2.5);
  EXPECT_THAT(rows.at(0).notes, ElementsAre("mind"));
  EXPECT_EQ(rows.at(1).failure, Failure::deadlock);
}

TEST(Sweep, AnInterruptionIsNoFailedPoint) {
  std::stop_source source;
  const InterruptionScope scope(source.get_token());
  const ScenarioSet set = swept_ping_pong(R"({"seed": "1:50:1"})");
  const auto stop_at_five = [&source](const ProgressCount& progress) {
    progress.done == 5 && source.request_stop();
  };
  Sweep sweep(set, {.on_progress = stop_at_five});
  EXPECT_THROW(sweep.run(2), Interrupted);
  EXPECT_THAT(sweep.pending().size(), testing::AnyOf(44, 45));
}

}  // namespace
}  // namespace hopcast
