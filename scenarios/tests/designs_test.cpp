#include "scenarios/sweeps/confounders.hpp"
#include "scenarios/sweeps/sweep.hpp"
#include "scenarios/tests/support.hpp"

namespace hopcast {
namespace {

class Designs : public testing::Test {
 protected:
  /// One way, a message takes L; there and back twice, 4L.
  ScenarioSet load() const {
    folder_.write("machines/far.json",
                  R"({"machine": {"loggp": {"L": "5us"}}, "mpi": {"library": "openmpi-4.1"}})");
    return ScenarioSet::load(folder_.write("a.json", R"({
      "machine": {"nodes": 2, "loggp": {"L": "1us", "o": 0, "g": 0, "G": 0}},
      "designs": {"As-is": {}, "Near 2.0": {"loggp": {"L": "2us"}}, "far": "machines/far.json"},
      "workloads": {"One": {"type": "ping-pong"}, "four": {"workload": {"type": "ring-shift", "steps": 4}}}})"));
  }
  static std::vector<std::string> rows_in(const ScenarioSet& set) {
    std::vector<std::string> rows;
    for (std::size_t point = 0; const Result& result : run(set)) {
      rows.push_back(fmt::format("{}: {}", set.describe(point++), result.time_us));
    }
    return rows;
  }

  ScratchFolder folder_;
};

TEST_F(Designs, EachWorkloadRunsOnEachAndKeepsItsName) {
  const std::vector<std::string> rows = rows_in(load());
  EXPECT_THAT(rows, ElementsAre("design=As-is, workload=One: 1", "design=As-is, workload=four: 4",
                                "design=Near 2.0, workload=One: 2", "design=Near 2.0, workload=four: 8",
                                "design=far, workload=One: 5", "design=far, workload=four: 20"));
  EXPECT_EQ(rows_in(ScenarioSet::restore(load().saved())), rows);
  EXPECT_EQ(rows_in(ScenarioSet::parse(load().resolved())), rows);
  EXPECT_EQ(rows_in(ScenarioSet::parse(load().merged())), rows);
}

TEST_F(Designs, ALaterLayerChoosesAmongThemAndOverridesThem) {
  ScenarioSet set = load();
  set.set("workload", "one");
  set.sweep("design", "far,near 2.0");
  EXPECT_THAT(rows_in(set), ElementsAre("design=far, workload=One: 5", "design=Near 2.0, workload=One: 2"));
  set.set("machine.loggp.L", "7us");
  EXPECT_THAT(rows_in(set), testing::Each(testing::EndsWith(": 7")));
  const ScenarioSet extended = ScenarioSet::load(
      folder_.write("b.json", R"({"extends": "a.json", "machine": {"loggp": {"L": "3us"}}})"));
  EXPECT_EQ(run(extended).at(4).time_us, 3);
  EXPECT_THAT(refusal([&] { set.set("design", "fra"); }), HasSubstr(R"(the nearest is "far")"));
}

TEST_F(Designs, ServeAsABaseline) {
  const ScenarioSet set = load();
  Sweep sweep(set, {.baseline = {{"design", "far"}}});
  sweep.run(1);
  EXPECT_THAT(column({sweep.take_rows().at(3).columns}, "speedup"), ElementsAre("2.5"));
}

TEST_F(Designs, ANoteSaysWhatElseChanges) {
  ScenarioSet set = load();
  EXPECT_THAT(confounder_notes(set),
              ElementsAre(HasSubstr(R"(mpich in "As-is", "Near 2.0"; openmpi-4.1 in "far")")));
  set.set("mpi.library", "mpich");
  EXPECT_THAT(confounder_notes(set), testing::IsEmpty());
}

TEST_F(Designs, AFaultNamesItsDesign) {
  EXPECT_THAT(refusal([] { ScenarioSet::parse(R"({"designs": {"A": {"sweep": {"seed": [1, 2]}}}})"); }),
              HasSubstr(R"(design "A" has a sweep)"));
  EXPECT_THAT(refusal([] { ScenarioSet::parse(R"({"designs": [1]})"); }),
              HasSubstr("expected an object of names"));
  EXPECT_THAT(refusal([&] { ScenarioSet::load(folder_.write("c.json", R"({"designs": {"A": "c.json"}})")); }),
              HasSubstr("in a circle"));
}

TEST(Prices, CountEverySwitchCableAndNic) {
  // Two rails, each with 4 leaves, 2 spines, 8 cables to nodes and 8 between switches.
  const Settings machine{{"machine.nodes", "8"},
                         {"machine.rails", "2"},
                         {"machine.topology", R"({"type": "fat-tree", "radix": 4})"},
                         {"prices", R"({"switch": 1e6, "cable": 1e4, "nic": 100, "node": 1})"}};
  EXPECT_EQ(result_of(R"({"type": "ping-pong"})", machine).cost, 12'321'608);
}

TEST(Prices, AreWithheldFromAFabricThatIsNotDescribed) {
  const auto on = [](const char* nodes) {
    return result_of(R"({"type": "ping-pong"})",
                     {{"machine.nodes", nodes}, {"prices", R"({"switch": 1000, "cable": 10, "nic": 1})"}});
  };
  EXPECT_EQ(on("64").cost, 1000 + 64 * 11);
  EXPECT_EQ(on("65").cost, std::nullopt);
  EXPECT_THAT(on("65").notes, testing::Contains(testing::HasSubstr("has no cost")));
}

}  // namespace
}  // namespace hopcast
