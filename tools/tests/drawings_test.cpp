// A machine of sites, drawn and read back.

#include "sim/units/text.hpp"
#include "tools/tests/support.hpp"

namespace hopcast {
namespace {

class DrawnSites : public testing::Test {
 protected:
  static constexpr std::string_view sites = R"(
    "sites": [{"name": "paris", "nodes": 8, "topology": {"type": "fat-tree", "radix": 4}, "uplink": "2MB/s",
               "gateway": "node5"},
              {"name": "lyon", "nodes": 2}, {"name": "nice", "nodes": 2}],
    "wan": [{"latency": "5ms", "bandwidth": "1MB/s", "window": "4KiB", "streams": 2},
            {"from": "paris", "to": "nice", "latency": "8ms"}, {"from": "nice", "to": "paris", "latency": "9ms"}])";

  std::string scenario(std::string_view keys,
                       std::string_view workload = R"("type": "ping-pong", "size": 1001)") const {
    return folder.write("a.json",
                        fmt::format(R"({{"machine": {{"loggp": {{"L": "1us", "o": 0, "g": 0, "G": "1ns/B"}},
                                                  "switch_latency": "100ns", {}}}, "workload": {{{}}}}})",
                                    keys, workload));
  }

  /// Draws a machine, and returns the key that reads the drawing.
  std::string draw_to_file(std::string_view keys) const {
    EXPECT_EQ(hopcast_with({"topology", scenario(keys), "-o", folder.path("a.dot")}).err, "");
    return R"("topology": {"type": "file", "file": "a.dot"})";
  }

  static std::string csv(const std::string& command, const std::string& file) {
    const Exit exit = hopcast_with({command, file, "--format", "csv"});
    EXPECT_EQ(exit.status, 0) << exit.err;
    return exit.out;
  }

  ScratchFolder folder;
};

TEST_F(DrawnSites, AreDescribedAndDrawnAsBefore) {
  const std::string keys = fmt::format(R"({}, "rails": 2)", sites);
  const std::string file = draw_to_file(keys);
  EXPECT_EQ(csv("topology", folder.path("a.dot")), csv("topology", scenario(keys)));
  const std::string first = hopcast_with({"topology", scenario(keys), "--format", "dot"}).out;
  const std::string second = hopcast_with({"topology", folder.path("a.dot"), "--format", "dot"}).out;
  EXPECT_THAT(split(second, '\n'), testing::UnorderedElementsAreArray(split(first, '\n')));
  EXPECT_EQ(csv("topology", scenario(file)), csv("topology", scenario(keys)));
}

TEST_F(DrawnSites, RunAsTheMachineDoes) {
  const std::string file = draw_to_file(sites);
  const std::string_view bcast =
      R"("type": "collective", "operation": "bcast", "size": "64KiB", "algorithm": "wide-area")";
  EXPECT_EQ(csv("run", scenario(file, bcast)), csv("run", scenario(sites, bcast)));
}

TEST_F(DrawnSites, SayThatTheyLoseASitesOwnRanks) {
  const std::string file = scenario(
      R"("sites": [{"nodes": 2}, {"nodes": 2, "ranks_per_node": 4}], "wan": {"latency": "5ms", "bandwidth": "1MB/s"})");
  EXPECT_THAT(hopcast_with({"topology", file, "--format", "dot"}).err, HasSubstr("how many ranks"));
}

TEST_F(DrawnSites, TakeTheScenariosKeysOverTheirOwn) {
  const std::string file = draw_to_file(sites);
  const auto time = [&](std::string_view keys) {
    return csv("run", scenario(fmt::format("{}, {}", file, keys)));
  };
  // L, the mean of 8 and 9 ms, and 1000 B at 1 MB/s. The gateway's own switch adds nothing.
  EXPECT_THAT(time(R"("hosts": "paris/node5,nice/node0")"), HasSubstr("\n9501,"));
  EXPECT_THAT(time(R"("hosts": "paris/node5,nice/node0", "wan": {"latency": "1ms"})"), HasSubstr("\n2001,"));
  // L, and 1000 B at a quarter of 1 B/ns.
  EXPECT_THAT(time(R"("hosts": "lyon/node[0-1]", "faults": {"from": "lyon/node0", "speed": 0.25})"),
              HasSubstr("\n5,"));
  // The first nine nodes are those of paris and one of lyon.
  EXPECT_EQ(csv("run", scenario(file + R"(, "nodes": 9)", R"("type": "ring-shift")")),
            csv("run", scenario(std::string(sites) + R"(, "hosts": "paris/node[0-7],lyon/node0")",
                                R"("type": "ring-shift")")));
  EXPECT_THAT(hopcast_with({"run", scenario(file + R"(, "sites": 2)")}).err,
              HasSubstr("has sites of its own"));
  EXPECT_THAT(hopcast_with({"run", scenario(file + R"(, "faults": {"from": "node0"})")}).err,
              HasSubstr("names no site"));
}

TEST_F(DrawnSites, KeepUnlikeRates) {
  const std::string file = draw_to_file(R"("wan": {"latency": "5ms", "bandwidth": "1MB/s"},
      "sites": [{"nodes": 2}, {"nodes": 2, "loggp": {"G": "4ns/B"}}])");
  // L, and 1000 B at 4 ns each.
  EXPECT_THAT(csv("run", scenario(file + R"(, "hosts": "site1/node[0-1]")")), HasSubstr("\n5,"));
}

}  // namespace
}  // namespace hopcast
