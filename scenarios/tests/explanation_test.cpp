#include "scenarios/results/explanation.hpp"

#include "scenarios/format/scenario.hpp"
#include "scenarios/results/simulation.hpp"
#include "scenarios/tests/support.hpp"

namespace hopcast {
namespace {

using enum Cause;

Explanation explained(const std::string& workload, const Settings& settings = {}) {
  return explain(scenario_of(workload, settings)).at(0);
}

Time part(const Explanation& explanation, Cause cause) {
  return Time::rounded(explanation.result.path->parts_us.at(static_cast<std::size_t>(cause)) * 1e6);
}

TEST(Explanation, ADisseminationIsItsRoundsOfLogGP) {
  const Explanation found =
      explained(R"({"type": "dissemination", "size": 1024})", {{"machine.nodes", "16"}});
  EXPECT_EQ(part(found, overhead), 8 * o);
  EXPECT_EQ(part(found, latency), 4 * L);
  EXPECT_EQ(part(found, bandwidth), 4 * streaming(kilobyte));
  EXPECT_EQ(part(found, queueing), Time());
  EXPECT_NEAR(found.sensitivities[0].slope, 4, 1e-6);
  EXPECT_NEAR(found.sensitivities[1].slope, 8, 1e-6);
  EXPECT_NEAR(found.sensitivities[2].slope, 4 * 1023, 5);  // each time is rounded to a picosecond
  EXPECT_NEAR(found.sensitivities[0].elasticity, L / eager_time(kilobyte), 1e-6);
  EXPECT_NEAR(*found.tolerated_latency_us[0], 0.01 * eager_time(kilobyte).microseconds(), 1e-4);
  EXPECT_NEAR(*found.tolerated_latency_us[1], 0.05 * eager_time(kilobyte).microseconds(), 1e-4);
}

TEST(Explanation, AnIncastQueuesAtItsBusiestLink) {
  const Explanation found = explained(R"({"type": "incast", "size": "32KiB"})", {{"machine.nodes", "9"}});
  EXPECT_EQ(part(found, bandwidth), streaming(kibibytes(32)));
  EXPECT_EQ(part(found, queueing), 7 * (g + streaming(kibibytes(32))));
  const NamedCells& busiest = found.result.links.front();
  EXPECT_EQ(std::ranges::find(busiest, "bytes", &NamedCells::value_type::first)->second.exact(), "262144");
}

TEST(Explanation, AStreamEndsAtItsReceiver) {
  const Explanation found = explained(R"({"type": "stream", "size": 1, "window": 10})");
  EXPECT_EQ(found.result.path->rank, 1);
  EXPECT_EQ(part(found, latency), L);
  EXPECT_EQ(part(found, overhead), 11 * o);
}

TEST(Explanation, GCoversALinkThatIsSlower) {
  const Explanation found =
      explained(R"({"type": "dissemination", "size": 1000})", {{"machine.link.rate", "1ns/B"}});
  EXPECT_NEAR(found.sensitivities[2].slope, 1000, 2);
}

TEST(Explanation, AndABus) {
  const Explanation found =
      explained(R"({"type": "ping-pong", "size": 50000})", {{"machine.node.bus.rate", "1ns/B"}});
  EXPECT_NEAR(found.sensitivities[2].slope, 50000, 100);
}

constexpr const char* busy_receiver = R"({"type": "program", "steps": [
    {"type": "send", "ranks": 0, "to": 1, "size": "SIZE"},
    {"type": "irecv", "ranks": 1, "from": 0, "size": "SIZE"},
    {"type": "compute", "ranks": 1, "time": "100us"},
    {"type": "wait"}]})";

Explanation with_busy_receiver(const std::string& size, const Settings& settings = {}) {
  return explained(busy_receiver,
                   settings + Settings{{"workload.steps[0].size", size}, {"workload.steps[1].size", size}});
}

TEST(Explanation, ARendezvousWaitsForTheProgressOfABusyReceiver) {
  // The RTS lies there from o + L until the computation ends.
  const Explanation polling = with_busy_receiver("128KiB");
  EXPECT_EQ(part(polling, progress), microseconds(100) - o - L);
  EXPECT_EQ(part(polling, computation), Time());
  const Explanation offloaded = with_busy_receiver("128KiB", {{"mpi.progress", "offload"}});
  EXPECT_EQ(part(offloaded, progress), Time());
  EXPECT_EQ(part(offloaded, computation), microseconds(100));
}

TEST(Explanation, HiddenLatencyIsToleratedUntilItShows) {
  const Explanation found = with_busy_receiver("1");
  EXPECT_EQ(part(found, computation), microseconds(100));
  EXPECT_EQ(found.sensitivities[0].slope, 0);
  // The time is o + max(100 us, o + L).
  const double expected =
      (microseconds(100) - o - L).microseconds() + 0.05 * (microseconds(100) + o).microseconds();
  EXPECT_NEAR(*found.tolerated_latency_us[1], expected, 0.005 * expected);
}

TEST(Explanation, ASlopeThatChangesWithinATenthIsNoted) {
  // The time is o + max(1.118 us, o + L), so L counts from 2% more on.
  const Explanation found = with_busy_receiver("1", {{"workload.steps[2].time", "1118ns"}});
  EXPECT_EQ(found.sensitivities[0].slope, 0);
  EXPECT_NEAR(found.sensitivities[0].other_slope.value_or(0), 0.8, 1e-6);
  EXPECT_THAT(found.result.notes, Contains(HasSubstr("does not follow L smoothly")));
}

TEST(Explanation, SensitivitiesMatchFiniteDifferencesOfTheScenariosOwnKeys) {
  const Settings tree{{"machine.nodes", "24"}, {"machine.topology", R"({"type": "fat-tree", "radix": 8})"}};
  for (const std::string& workload :
       {collective_json("allreduce", "ring", "2MiB"), collective_json("bcast", "binomial", "16KiB"),
        std::string(R"({"type": "halo", "size": "128KiB"})")}) {
    const Explanation found = explained(workload, tree);
    // Central, over 1% in all. The steps are in microseconds, or in those for each byte.
    const auto difference = [&](const std::string& key, const char* less, const char* more, double step) {
      return (result_of(workload, tree + Settings{{key, more}}).time_us -
              result_of(workload, tree + Settings{{key, less}}).time_us) /
             step;
    };
    const std::array slopes{difference("machine.loggp.L", "895.5ns", "904.5ns", 9e-3),
                            difference("machine.loggp.o", "199ns", "201ns", 2e-3),
                            difference("machine.loggp.G", "79.6ps/B", "80.4ps/B", 0.8e-6)};
    for (std::size_t index = 0; index < slopes.size(); ++index) {
      EXPECT_NEAR(found.sensitivities[index].slope, slopes.at(index), 0.02 * slopes.at(index)) << workload;
    }
  }
}

/// Every workload, and the mechanisms that take time in their own way.
std::vector<std::pair<std::string, Settings>> varied_cases() {
  const Settings real{{"machine", "null"},
                      {"machine.preset", "infiniband-hdr"},
                      {"machine.nodes", "4"},
                      {"machine.ranks_per_node", "2"}};
  std::vector<std::pair<std::string, Settings>> cases;
  for (const char* type : {"ping-pong", "round-trip", "stream", "dissemination", "ring-shift", "incast",
                           "permutation", "rdma", "local", "overlap", "halo", "one-sided"}) {
    cases.emplace_back(fmt::format(R"({{"type": "{}", "size": "512KiB"}})", type), real);
  }
  for (const Settings& more : std::vector<Settings>{{{"engine", "simgrid"}},
                                                    {{"mpi.progress", "thread"}},
                                                    {{"mpi.rendezvous", "copy"}},
                                                    {{"machine.rails", "2"}, {"mpi.striping", "adaptive"}},
                                                    {{"noise.skew", "20us"}},
                                                    {{"workload.algorithm", "in-network"}},
                                                    {{"workload.algorithm", "hybrid"}}}) {
    cases.emplace_back(collective_json("allreduce", "ring", "4MiB"), real + more);
  }
  return cases;
}

TEST(Explanation, ThePartsAddUpAndWatchingChangesNoTime) {
  for (const auto& [workload, settings] : varied_cases()) {
    const Scenario scenario = scenario_of(workload, settings).scenario(0);
    const Result watched =
        simulate(scenario, {.ranks = true, .critical_path = true, .timeline = TimelineScope()});
    const CriticalPath& path = *watched.path;
    SCOPED_TRACE(workload + settings.back().second);
    EXPECT_EQ(watched.time_us, simulate(scenario).time_us);
    EXPECT_NEAR(std::accumulate(path.parts_us.begin(), path.parts_us.end(), 0.0), watched.time_us, 1e-6);
    EXPECT_GE(std::ranges::min(path.parts_us), 0);
    if (workload.find("collective") !=
        std::string::npos) {  // its time is the run's own, so nothing is scaled
      EXPECT_NEAR(path.length_us, watched.time_us, 1e-6);
    }
  }
}

}  // namespace
}  // namespace hopcast
