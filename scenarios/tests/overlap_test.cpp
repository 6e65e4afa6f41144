// The workloads of overlap and one-sided communication.

#include "scenarios/tests/support.hpp"

namespace hopcast {
namespace {

/// The one point of an example's sweep that has these values.
Result example_point(const std::string& name, const Settings& settings) {
  ScenarioSet set = ScenarioSet::load(source_path("scenarios/examples/" + name));
  for (const auto& [key, value] : settings) {
    set.set(key, value);
  }
  const std::vector<Result> results = run(set);
  EXPECT_EQ(results.size(), 1);
  return results.at(0);
}

double overlap(const std::string& rendezvous, const std::string& progress, const std::string& side,
               const std::string& first, const std::string& tests = "0") {
  return *example_point("overlap.json", {{"mpi.rendezvous", rendezvous},
                                         {"mpi.progress", progress},
                                         {"workload.side", side},
                                         {"workload.first", first},
                                         {"workload.tests", tests}})
              .overlap;
}

TEST(Overlap, AnEarlyReceiverOverlapsOnlyBySpeculation) {
  EXPECT_LT(overlap("read", "polling", "receiver", "receiver"), 0.1);
  EXPECT_GT(overlap("speculative", "polling", "receiver", "receiver"), 0.8);
}

TEST(Overlap, ASenderOverlapsUnlessItMustSeeACts) {
  EXPECT_GT(overlap("read", "polling", "sender", "sender"), 0.8);
  EXPECT_LT(overlap("write", "polling", "sender", "sender"), 0.1);
}

TEST(Overlap, TestsAThreadOrOffloadRestoreIt) {
  EXPECT_GT(overlap("read", "polling", "receiver", "receiver", "32"), 0.8);
  EXPECT_GT(overlap("read", "thread", "receiver", "receiver"), 0.8);
  EXPECT_GT(overlap("read", "offload", "receiver", "receiver"), 0.8);
}

TEST(Overlap, IsTheComputationThatLengthensTheTransferByATwentieth) {
  // Under polling only the RTS's o + L is hidden.
  const Result result = result_of(R"({"type": "overlap", "size": "128KiB"})");
  const Time transfer = read_time(kibibytes(128));
  EXPECT_EQ(time_of(result), transfer);
  EXPECT_NEAR(*result.overlap, 0.05 + (o + L).microseconds() / transfer.microseconds(), 1e-3);
}

TEST(Overlap, HiddenCreditsAThreadWhoseWakeUpPassesTheTolerance) {
  const Result result = result_of(R"({"type": "overlap"})",
                                  {{"mpi.progress", "thread"}, {"mpi.progress_thread.own_core", "true"}});
  EXPECT_LT(*result.overlap, 0.1);
  EXPECT_NEAR(*result.hidden, 1 - microseconds(5) / read_time(mebibytes(1)), 0.01);
}

TEST(Overlap, CountsTheTimeThatAStragglerComputesAndIgnoresSkew) {
  const auto with = [](const std::string& rendezvous, const std::string& key, const std::string& value) {
    return result_of(R"({"type": "overlap"})", {{"mpi.rendezvous", rendezvous}, {key, value}});
  };
  EXPECT_GT(*with("speculative", "noise.stragglers.count", "2").overlap, 0.95);
  const Result skewed = with("read", "noise.skew", "200us");
  EXPECT_EQ(time_of(skewed), read_time(mebibytes(1)));
  EXPECT_THAT(skewed.notes, testing::Contains(HasSubstr("noise.skew has no effect")));
}

TEST(NonblockingCollective, ObeysTheKindOfProgress) {
  // Three rounds. The call sends the first message, which leaves three receives and two sends.
  const auto beyond_computation = [](const std::string& progress, const std::string& tests = "0") {
    return time_of(R"({"type": "collective", "operation": "allreduce", "algorithm": "recursive-doubling",
                       "size": 8, "nonblocking": true, "compute": "120us"})",
                   {{"machine.nodes", "8"}, {"mpi.progress", progress}, {"workload.tests", tests}}) -
           microseconds(120);
  };
  EXPECT_EQ(beyond_computation("polling"), 2 * o + 2 * eager_time(word));
  EXPECT_EQ(beyond_computation("polling", "3"), 6 * o);
  EXPECT_EQ(beyond_computation("thread"), 6 * o);
  EXPECT_EQ(beyond_computation("offload"), o);
}

TEST(Halo, DeferredWinsWhenShortAndImmediateWhereLongTransfersOverlap) {
  for (const char* sync : {"fence", "pscw", "lock"}) {
    const auto time = [sync](const char* design, const char* size, const char* compute) {
      return example_point("halo.json", {{"mpi.one_sided", design},
                                         {"workload.sync", sync},
                                         {"workload.size", size},
                                         {"workload.compute", compute}})
          .time_us;
    };
    EXPECT_LT(time("deferred", "8", "0"), time("immediate", "8", "0")) << sync;
    EXPECT_LT(time("immediate", "1MiB", "400us"), 0.9 * time("deferred", "1MiB", "400us")) << sync;
  }
}

TEST(Halo, ReportsOneExchange) {
  const Result pair = result_of(R"({"type": "halo", "neighbours": 1})");
  EXPECT_EQ(time_of(pair), eager_time(word));
  EXPECT_EQ(pair.messages, 2);

  const Settings grid{{"machine.nodes", "16"}, {"mpi.one_sided", "deferred"}};
  const Result pscw = result_of(R"({"type": "halo", "sync": "pscw"})", grid);
  EXPECT_EQ(pscw.messages, 16 * 4);
  EXPECT_EQ(pscw.control_messages, 16 * 4);
  // Steps of 1 and of 4 each pass the ends that often, in either direction.
  EXPECT_EQ(result_of(R"({"type": "halo", "periodic": false})", grid).messages, 16 * 4 - 2 * (1 + 4));
  EXPECT_THAT(refusal([] { result_of(R"({"type": "halo", "neighbours": 3})"); }), HasSubstr("1 or even"));
}

TEST(Halo, AnAdaptiveRendezvousHasSettled) {
  // Both post at once, so every RTR crosses an RTS.
  const auto wasted = [](const std::string& rendezvous) {
    return result_of(R"({"type": "halo", "neighbours": 1, "size": "1MiB", "compute": "1ms"})",
                     {{"mpi.rendezvous", rendezvous}})
        .wasted_rtrs;
  };
  EXPECT_EQ(wasted("speculative"), 2);
  EXPECT_EQ(wasted("adaptive"), 0);
}

TEST(Halo, EveryFormOfItMissesTheCacheAlike) {
  // Each rank's 32 MiB are twice its share of the cache, so all of 4 ranks x 2 copies x 16 MiB go to memory.
  const Settings node{
      {"machine.nodes", "1"},
      {"machine.ranks_per_node", "4"},
      {"machine.node",
       fmt::format(R"({{"shared_memory": {{"loggp": {}}}, "cache": "64MiB", "memory_bandwidth": "1GB/s"}})",
                   loggp_json)}};
  const double expected_us = static_cast<double>(mebibytes(128).count()) / 1000;
  for (
      const char* workload :
      {R"({"type": "halo", "neighbours": 2, "size": "8MiB"})",
       R"({"type": "halo", "neighbours": 2, "size": "8MiB", "sync": "fence"})",
       R"({"type": "program", "steps": [{"type": "irecv", "from": ["r-1", "r+1"], "size": "8MiB"},
               {"type": "isend", "to": ["r+1", "r-1"], "size": "8MiB"}, {"type": "wait"}]})",
       R"({"type": "program", "steps": [{"type": "fence"}, {"type": "put", "target": ["r+1", "r-1"], "size": "8MiB"},
               {"type": "fence"}]})"}) {
    EXPECT_NEAR(result_of(workload, node).time_us / expected_us, 1, 0.01) << workload;
  }
}

TEST(OneSidedBenchmark, TimesOneOperation) {
  const Time trip = 2 * o + 2 * L;
  EXPECT_EQ(time_of(R"({"type": "one-sided"})"), trip + streaming(word));
  EXPECT_EQ(time_of(R"({"type": "one-sided", "operation": "get", "sync": "lock"})"),
            3 * trip + streaming(word));
  const Result stream = result_of(R"({"type": "one-sided", "size": "1MiB", "window": 64})");
  EXPECT_NEAR(*stream.bandwidth_megabytes_per_second, 12'500, 50);
  const Result incast = result_of(R"({"type": "one-sided", "size": "1MiB", "window": 64, "targets": "root"})",
                                  {{"machine.nodes", "4"}});
  EXPECT_NEAR(*incast.bandwidth_megabytes_per_second, 12'500, 50);
  EXPECT_THAT(refusal([] {
                result_of(R"({"type": "one-sided", "window": 2e6, "targets": "all"})",
                          {{"machine.nodes", "4"}});
              }),
              HasSubstr("passes the limit"));
  EXPECT_THAT(refusal([] { result_of(R"({"type": "one-sided", "alternating": true})"); }),
              HasSubstr("needs fence or pscw"));
}

}  // namespace
}  // namespace hopcast
