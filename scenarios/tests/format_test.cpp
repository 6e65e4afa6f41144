#include "scenarios/format/scenario.hpp"
#include "scenarios/tests/support.hpp"

namespace hopcast {
namespace {

constexpr const char* one_byte_ping_pong = R"({"type": "ping-pong", "size": 1})";

std::string why_refused(const std::string& text) {
  return refusal([&] { run(ScenarioSet::parse(text)); });
}

std::vector<std::string> points_of(const std::string& sweep) {
  const ScenarioSet set = scenario_of(one_byte_ping_pong, {{"sweep", sweep}});
  std::vector<std::string> points;
  for (const Result& result : run(set)) {
    points.emplace_back();
    for (const auto& [key, cell] : result.parameters) {
      points.back() += (points.back().empty() ? "" : " ") + cell.exact();
    }
  }
  return points;
}

TEST(Format, ReadsFilesAsPeopleSaveThem) {
  const ScratchFolder folder;
  const std::string file = folder.write(
      "a.json",
      "\xEF\xBB\xBF// a title\r\n{\"Machine\": {\"nodes\": \"16\", \"Ranks-Per-Node\": 1.0, /* why */\r\n"
      "\"LogGP\": {\"l\": \"1.5 µs\", \"o\": \"0,2us\", \"g\": 0, \"G\": \"12.5 GB/s\"}},\r\n"
      "\"workload\": {\"type\": \"Collective\", \"operation\": \"Allreduce\", \"algorithm\": "
      "\"Recursive_Doubling\","
      "\"size\": \"4K\"}}\r\n");
  EXPECT_EQ(time_of(run(ScenarioSet::load(file)).at(0)), 4 * (nanoseconds(1900) + 4095 * G));
}

TEST(Format, BrokenJsonIsRefusedWithItsLine) {
  EXPECT_THAT(why_refused("{\n\"seed\": 1\n\"mpi\": {}}"), HasSubstr("line 3"));
  EXPECT_THAT(why_refused("{\n\"seed\": 1,\n}"),
              AllOf(HasSubstr("line 3, column 1"), HasSubstr("remove the comma")));
  EXPECT_THAT(why_refused("{\n\"seed\": 1e999}"), AllOf(HasSubstr("line 2"), HasSubstr("overflow")));
  EXPECT_THAT(why_refused("{\"machine\": {\"nodes\": 1,\n\"Nodes\": 2}}"),
              AllOf(HasSubstr("line 2"), HasSubstr("duplicate key \"machine.nodes\"")));
  EXPECT_THAT(why_refused(""), HasSubstr("line 1"));
  EXPECT_THAT(why_refused("[]"), HasSubstr("object"));
  EXPECT_THAT(why_refused(std::string(100'000, '[')), HasSubstr("nested"));
}

TEST(Format, BadKeysAndValuesAreRefusedWithTheirPath) {
  for (const auto& [key, value, message] : std::vector<std::array<std::string, 3>>{
           {"machine", R"({"nods": 4})",
            R"(unknown key "machine.nods"; the nearest valid one is "machine.nodes")"},
           {"machine", R"({"nods": null})", R"(unknown key "machine.nods")"},
           {"machine.nodes.count", "4", "has no keys within"},
           {"machine.nodes", "0", "machine.nodes: \"0\" is outside"},
           {"machine.nodes", "4294967298", "machine.nodes: \"4294967298\" is outside"},
           {"machine.nodes", "2.5", "machine.nodes: \"2.5\" is not a whole"},
           {"machine.nodes", "[2, 4]", "sweep"},
           {"machine", R"({"nodes": 4000000, "ranks_per_node": 4000000})", "past the limit"},
           {"machine.loggp.L", "900", "machine.loggp.L: \"900\" has no unit"},
           {"machine.loggp.L", "null", "missing key \"machine.loggp.L\""},
           {"machine.loggp.o", "null", "missing key \"o\""},
           {"machine.loggp.G", "null", "missing key \"G\""},
           {"machine.loggp.up_to", "0", "past the last loggp range"},
           {"machine.loggp[1].L", "1us", "no item 1"},
           {"machine.loggp", "null", "preset"},
           {"machine.preset", "infiniband-erd", "nearest choice is \"infiniband-"},
           {"workload.size", "-1", "workload.size: \"-1\" is negative"},
           {"workload.window", "4", "belongs to type round-trip, stream"},
           {"workload.type", "null", "missing key \"workload.type\""},
           {"mpi", "fast", "mpi: expected an object"}}) {
    const Settings settings{{key, value}};
    EXPECT_THAT(refusal([&] { result_of(one_byte_ping_pong, settings); }), HasSubstr(message));
  }
  EXPECT_THAT(why_refused(R"({"nodes": 2})"), HasSubstr("\"machine.nodes\""));
  EXPECT_THAT(why_refused(R"({"swep": {}})"), HasSubstr("\"sweep\""));
  EXPECT_THAT(why_refused(R"({"version": 2, "novelty": 1})"), HasSubstr("newer Hopcast"));
}

TEST(Format, RangesMustRise) {
  const std::string range = R"({"L": 0, "o": 0, "g": 0, "G": 0, "up_to": 8})";
  EXPECT_THAT(
      refusal([&] { result_of(one_byte_ping_pong, {{"machine.loggp", fmt::format("[{0}, {0}]", range)}}); }),
      HasSubstr("must rise"));
}

TEST(Layers, AFileExtendsAnotherAndPathsFollowEach) {
  const ScratchFolder folder;
  folder.write("base/a.goal", "num_ranks 2\nrank 0 { send 1b to 1 }\nrank 1 { recv 1b from 0 }");
  folder.write("base/base.json",
               fmt::format(R"({{"machine": {{"loggp": {}}}, "sweep": {{"machine.loggp.L": ["1s", "2s"]}},
                                                  "workload": {{"type": "trace", "file": "a.goal"}}}})",
                           loggp_json));
  const std::vector<Result> results = run(ScenarioSet::load(
      folder.write("top.json", R"({"extends": "base/base.json", "machine": {"loggp": {"L": "5us"}}})")));
  ASSERT_EQ(results.size(), 1U);
  EXPECT_EQ(time_of(results[0]), 2 * o + microseconds(5));
  EXPECT_THAT(refusal([&] { ScenarioSet::load(folder.write("loop.json", R"({"extends": "loop.json"})")); }),
              HasSubstr("circle"));
}

TEST(Layers, AKeyChangesEveryRangeOfAPresetAndAWholeSetReplacesThem) {
  const auto with = [](const std::string& machine) {
    return ScenarioSet::parse(
               fmt::format(R"({{"machine": {{"preset": "infiniband-edr", {}}}, "workload": {}}})", machine,
                           one_byte_ping_pong))
        .scenario(0)
        .machine.model;
  };
  const Machine patched = with(R"("loggp": {"o": "7us"})");
  EXPECT_GT(patched.loggp.ranges.size(), 1U);
  EXPECT_THAT(patched.loggp.ranges, testing::Each(testing::Field(&LogGP::receive_overhead, microseconds(7))));
  EXPECT_EQ(with(fmt::format(R"("loggp": {})", loggp_json)).loggp.ranges.size(), 1U);
}

TEST(Layers, AnIndexReachesIntoAPresetsList) {
  const Settings settings{
      {"machine", "null"}, {"machine.loggp[1].L", "7us"}, {"machine.preset", "infiniband-edr"}};
  const ScenarioSet set = scenario_of(one_byte_ping_pong, settings);
  for (const Scenario& scenario : {set.scenario(0), ScenarioSet::parse(set.resolved()).scenario(0)}) {
    EXPECT_EQ(scenario.machine.model.loggp.ranges.at(1).latency, microseconds(7));
    EXPECT_NE(scenario.machine.model.loggp.ranges.at(0).latency, microseconds(7));
  }
}

TEST(Format, ANoteSaysWhenGAndTheLinkDisagree) {
  EXPECT_THAT(result_of(one_byte_ping_pong, {{"machine.link.rate", "400Gb/s"}}).notes,
              ElementsAre(HasSubstr("the slower sets the pace")));
}

TEST(Layers, APresetDoesNotCapAFasterNetwork) {
  for (const char* key : {"machine.loggp.G", "machine.link.rate"}) {
    const Result result =
        result_of(R"({"type": "ping-pong", "size": "1GB"})",
                  {{"machine", "null"}, {"machine.preset", "infiniband-edr"}, {key, "800Gb/s"}});
    EXPECT_NEAR(result.time_us, 10'000, 100) << key;  // 1 GB at 100 GB/s, and headers
  }
}

TEST(Sweep, RunsEveryCombinationWithTheLastKeyFastest) {
  EXPECT_THAT(
      points_of(R"({"machine.nodes": [2, "4"], "workload.size": {"from": "1K", "to": "5K", "factor": 2}})"),
      ElementsAre("2 1024", "2 2048", "2 4096", "4 1024", "4 2048", "4 4096"));
  EXPECT_THAT(points_of(R"({"machine.loggp.L": {"from": 0, "to": "1us", "step": "0.5us"}})"),
              ElementsAre("0ps", "500ns", "1us"));
  EXPECT_THAT(points_of(R"({"machine.loggp.G": {"from": "100Gb/s", "to": "400Gb/s", "factor": 2}})"),
              ElementsAre("100Gb/s", "200Gb/s", "400Gb/s"));
  EXPECT_THAT(points_of(R"({"workload.size": {"from": 1, "to": 3, "factor": 1.2}})"),
              ElementsAre("1", "2", "3"));
}

TEST(Sweep, BadSweepsAreRefusedAtOnce) {
  const auto why = [](const char* sweep) { return refusal([&] { points_of(sweep); }); };
  EXPECT_THAT(why(R"({"workload.sise": [1]})"), HasSubstr("\"workload.size\""));
  EXPECT_THAT(why(R"({"workload.size": []})"), HasSubstr("empty"));
  EXPECT_THAT(why(R"({"workload.size": {"from": 0, "to": 8, "factor": 2}})"), HasSubstr("never rises"));
  EXPECT_THAT(why(R"({"workload.size": {"from": 9, "to": 8, "step": 1}})"), HasSubstr("above"));
  EXPECT_THAT(why(R"({"workload.size": {"from": 0, "to": "1T", "step": 1}})"), HasSubstr("more than"));
  EXPECT_THAT(
      why(R"({"seed": {"from": 1, "to": 2000, "step": 1}, "workload.size": {"from": 1, "to": 2000, "step": 1}})"),
      HasSubstr("past the limit"));
  EXPECT_THAT(why(R"({"machine.nodes": [2, 1]})"), HasSubstr("at machine.nodes=1: "));
}

TEST(Sweep, ThreadsChangeNothing) {
  const ScenarioSet set = scenario_of(R"({"type": "ring-shift"})",
                                      {{"sweep.machine.nodes", R"({"from": 2, "to": 40, "step": 1})"}});
  for (int nodes = 2; const Result& result : run(set, 4)) {
    EXPECT_EQ(time_of(result), nodes++ * eager_time(Bytes(8)));
  }
}

}  // namespace
}  // namespace hopcast
