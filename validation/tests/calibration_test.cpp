#include "validation/calibration/calibration.hpp"

#include "validation/tests/support.hpp"

// NOLINTBEGIN(misc-const-correctness): clang-tidy 19 misses the writes to many variables here
namespace hopcast {
namespace {

std::vector<Measurement> between_pairs(bool streams = true) {
  std::vector<Measurement> plan;
  for (Bytes size(1); size <= mebibytes(4); size = size * 2) {
    plan.push_back(measured("ping-pong", size));
    if (streams) {
      plan.push_back(measured("stream", size, 1, {{"acknowledged", "true"}}));
      plan.push_back(on(2, 8, measured("stream", size, 1, {{"acknowledged", "true"}, {"pairs", "8"}})));
    }
  }
  return plan;
}

Setup with_eager_limit(Bytes limit) {
  Setup machine = loggp_setup();
  machine.set("mpi.eager_limit", to_string(limit));
  return machine;
}

ParameterEstimate estimate(const Calibration& calibration, const std::string& key) {
  return calibration.findings.at(std::ranges::find(calibration.findings, key, &ParameterEstimate::key) -
                                 calibration.findings.begin());
}

void expect_loggp(const Calibration& calibration, Bytes eager_limit) {
  const Scenario found = calibration.machine().bare();
  const LogGPTable& table = found.machine.model.loggp;
  EXPECT_EQ(found.mpi.eager_limit, eager_limit);
  EXPECT_NEAR(table.control().latency / L, 1, 0.05);
  EXPECT_NEAR(table.control().send_overhead / o, 1, 0.05);
  EXPECT_NEAR(table.control().gap / g, 1, 0.05);
  EXPECT_NEAR(table.at(mebibytes(1), mebibytes(1)).streaming_time(mebibytes(1)) / streaming(mebibytes(1)), 1,
              0.05);
}

TEST(Calibration, RecoversAKnownMachineThroughNoise) {
  for (unsigned seed = 1; const Bytes limit : {kibibytes(1), kibibytes(8), kibibytes(16), kibibytes(32)}) {
    SCOPED_TRACE(to_string(limit));
    const Calibration calibration = calibrate({}, observe(with_eager_limit(limit), between_pairs(), seed++));
    expect_loggp(calibration, limit);
    for (const char* key : {"machine.loggp.L", "machine.loggp.o", "machine.loggp.g", "machine.loggp.G"}) {
      EXPECT_EQ(estimate(calibration, key).basis, Basis::fitted) << key;
    }
    if (is_sanitized) {
      break;
    }
  }
}

TEST(Calibration, ItsFileAsADesignKeepsWhatAllDesignsShare) {
  const ScratchFolder folder;
  folder.write("ours.json", calibrate({}, std::vector{measured("ping-pong", word, 2),
                                                      measured("ping-pong", mebibytes(1), 100)})
                                .text);
  const ScenarioSet set = ScenarioSet::load(folder.write("a.json", R"({
    "machine": {"preset": "efa", "nodes": 16, "topology": {"type": "fat-tree", "radix": 8}}, "mpi": {"library": "mvapich"},
    "designs": {"ours": "ours.json", "other": {"extends": "ours.json", "mpi": {"library": "mpich"}}},
    "workload": {"type": "ping-pong", "peer": 1}})"));
  const ScenarioSet resolved = ScenarioSet::parse(set.resolved());
  for (const ScenarioSet* each : {&set, &resolved}) {
    EXPECT_EQ(each->scenario(0).machine.model.fabric->wiring().switches(), 6);
    EXPECT_EQ(each->scenario(0).library, "mvapich");
    EXPECT_EQ(each->scenario(1).library, "mpich");
    EXPECT_NEAR(run(*each).at(0).time_us, 2, 0.1);
  }
  EXPECT_THAT(refusal([&] {
                ScenarioSet::load(folder.write(
                    "b.json", R"({"extends": "ours.json", "designs": {"new": {"preset": "efa"}}})"));
              }),
              HasSubstr("name that file as one of the designs"));
}

TEST(Calibration, RecoversOverheadsThatOverlapFromAnExchange) {
  hopcast::Setup machine = with_eager_limit(kibibytes(64));
  machine.set("machine.transport", "tcp");
  machine.set("machine.loggp",
              R"({"L": "1us", "o_send": "6us", "o_receive": "5us", "o_tail": "4us", "g": "100ns",
                                   "G": "100Gb/s", "O": "0.2ns/B"})");
  std::vector<Measurement> plan;
  for (Bytes size(1); size <= kibibytes(8); size = size * 2) {
    plan.push_back(measured("ping-pong", size));
    plan.push_back(measured("stream", size, 1, {{"acknowledged", "true"}}));
    plan.push_back(measured("stream", size, 1, {{"bidirectional", "true"}, {"window", "1"}}));
  }
  const LogGP costs = calibrate(hopcast::Setup::named("ethernet-100g-tcp"), observe(machine, plan, 1))
                          .machine()
                          .bare()
                          .machine.model.loggp.control();
  EXPECT_NEAR(costs.send_overhead / microseconds(6), 1, 0.05);
  EXPECT_NEAR(costs.receive_overhead / microseconds(5), 1, 0.05);
  EXPECT_NEAR((costs.send_tail - costs.latency) / microseconds(4 - 1), 1, 0.1);  // only that shows
}

TEST(Calibration, FindsABusThatBothDirectionsShareUnderTcp) {
  hopcast::Setup known = hopcast::Setup::named("ethernet-1g-tcp");
  known.set("machine.loggp.O", "0.5ns/B");  // slow copies would look the same
  hopcast::Setup machine = known;
  machine.set("machine.node.bus", R"({"rate": "170MB/s", "duplex": false})");
  std::vector<Measurement> plan;
  for (Bytes size(1); size <= mebibytes(4); size = size * 4) {
    plan.push_back(measured("ping-pong", size));
    plan.push_back(measured("stream", size, 1, {{"bidirectional", "true"}, {"window", "1"}}));
  }
  const Scenario found = calibrate(known, observe(machine, plan, 1)).machine().bare();
  ASSERT_TRUE(found.machine.model.node.bus);
  EXPECT_NEAR(found.machine.model.node.bus->rate.bytes_per_second() / 170e6, 1, 0.05);
}

TEST(Calibration, WithstandsOutliers) {
  std::vector<Measurement> seen = observe(with_eager_limit(kibibytes(8)), between_pairs(), 7);
  for (const std::size_t index : {0, 15, 31, 57}) {
    seen.at(index).time_us *= 4;
  }
  expect_loggp(calibrate({}, seen), kibibytes(8));
}

TEST(Calibration, SaysWhatAPingPongLeavesOpenAndKeepsWhatIsKnown) {
  const std::vector<Measurement> seen = observe(with_eager_limit(kibibytes(8)), between_pairs(false), 1);
  const ParameterEstimate gap = estimate(calibrate({}, seen), "machine.loggp.g");
  EXPECT_EQ(gap.basis, Basis::assumed);
  EXPECT_THAT(gap.remedy, HasSubstr("osu_mbw_mr"));

  hopcast::Setup known;
  known.set("machine.loggp.o", "200ns");
  const Calibration calibration = calibrate(known, seen);
  const LogGP costs = calibration.machine().bare().machine.model.loggp.control();
  EXPECT_EQ(estimate(calibration, "machine.loggp.o").basis, Basis::given);
  EXPECT_EQ(costs.send_overhead, o);
  EXPECT_NEAR(costs.latency / L, 1, 0.05);
}

TEST(Calibration, TakesAnEagerLimitThatWasObserved) {
  std::vector<Measurement> seen = observe(with_eager_limit(kibibytes(8)), between_pairs(false), 1);
  for (Measurement& m : seen) {
    m.is_eager = m.size <= Bytes(64);
  }
  EXPECT_EQ(calibrate({}, seen).machine().bare().mpi.eager_limit, Bytes(64));
}

TEST(Calibration, OutgrowsASlowPresetAndKeepsItsRateWhereNothingLongWasMeasured) {
  const std::vector<Measurement> seen = observe(with_eager_limit(kibibytes(8)), between_pairs(false), 1);
  const Measurement longest = measured("ping-pong", mebibytes(4));
  const auto time = [&](const std::vector<Measurement>& some) {
    return compare(calibrate(hopcast::Setup::named("infiniband-fdr"), some).machine(), {&longest, 1})
        .points.at(0)
        .predicted_us;
  };
  EXPECT_NEAR(time(seen) / read_time(mebibytes(4)).microseconds(), 1, 0.05);
  // FDR carries 6.82 GB/s.
  EXPECT_NEAR(time({seen.begin(), seen.begin() + 11}) / (4194304 / 6820.0), 1, 0.05);
}

TEST(Calibration, RecoversANodesCosts) {
  auto machine = with_eager_limit(kibibytes(8));
  machine.set("machine.node", R"({"copy": {"rate": "20GB/s"}, "reduce": {"rate": "5GB/s"}, "sockets": 2,
                                  "memory_bandwidth": "60GB/s", "cache": "32MiB"})");
  std::vector<Measurement> plan;
  for (Bytes size = kibibytes(1); size <= mebibytes(64); size = size * 2) {
    for (const char* operation : {"copy", "reduce"}) {
      plan.push_back(on(1, 1, measured("local", size, 1, {{"operation", operation}})));
      plan.push_back(on(1, 16, plan.back()));
    }
  }
  const Node node = calibrate({}, observe(machine, plan, 1)).machine().bare().machine.model.node;
  // A megabyte takes 50 us to copy, and 200 us to reduce.
  EXPECT_NEAR(time_for(node.copy, Bytes(1'000'000)) / microseconds(50), 1, 0.05);
  EXPECT_NEAR(time_for(node.reduce, Bytes(1'000'000)) / microseconds(200), 1, 0.05);
  EXPECT_NEAR(node.memory_bandwidth.value_or(Rate()).bytes_per_second() / 60e9, 1, 0.05);
}

TEST(Calibration, InfersAnAlgorithmThatIsNotTheLibrarysOwn) {
  auto machine = with_eager_limit(kibibytes(8));
  machine.set("mpi.algorithms.allreduce", "ring");
  std::vector<Measurement> plan = between_pairs();
  for (Bytes size(256); size <= kibibytes(4); size = size * 2) {
    plan.push_back(on(16, 1, measured("allreduce", size)));
  }
  hopcast::Setup known;
  known.set("mpi.library", "mpich");
  const Calibration calibration = calibrate(known, observe(machine, plan, 1));
  const Measurement larger = on(64, 1, measured("allreduce", kibibytes(1)));
  EXPECT_NEAR(compare(calibration.machine(), {&larger, 1}).points.at(0).predicted_us /
                  (126 * eager_time(Bytes(16))).microseconds(),
              1, 0.05);
}

/// The pairs of a machine, and its allreduce by recursive doubling on eight nodes, with each time multiplied.
std::vector<Measurement> with_slow_allreduce(double factor) {
  std::vector<Measurement> seen = observe(with_eager_limit(kibibytes(8)), between_pairs(), 1);
  for (Bytes size(8); size <= Bytes(256); size = size * 2) {
    seen.push_back(on(8, 1, measured("allreduce", size, factor * (3 * eager_time(size)).microseconds())));
    seen.back().algorithm = "recursive-doubling";
  }
  return seen;
}

TEST(Calibration, LearnsWhatACollectiveCostsBeyondItsMessagesAsATermOfItsOwn) {
  hopcast::Setup known;
  known.set("machine.node", R"({"copy": {"rate": "100GB/s"}, "reduce": {"rate": "100GB/s"}})");
  const Calibration calibration = calibrate(known, with_slow_allreduce(1.2));
  EXPECT_EQ(estimate(calibration, "mpi.corrections").basis, Basis::fitted);
  Measurement larger = on(64, 1, measured("allreduce", Bytes(64)));
  larger.algorithm = "recursive-doubling";
  const auto slowness = [&larger](const hopcast::Setup& machine) {
    return compare(machine, {&larger, 1}).points.at(0).predicted_us /
           (6 * eager_time(larger.size)).microseconds();
  };
  hopcast::Setup machine = calibration.machine();
  // The overheads are under a third of the time, so only a part of the error is put down to them.
  EXPECT_THAT(slowness(machine), testing::AllOf(testing::Gt(1.08), testing::Lt(1.22)));
  machine.set("mpi.corrections", "null");
  EXPECT_NEAR(slowness(machine), 1, 0.05);
}

TEST(Calibration, KeepsRatesPhysicalAndRecordsAPoorFit) {
  std::vector<Measurement> seen = with_slow_allreduce(1);
  for (Bytes size = kibibytes(1); size <= mebibytes(1); size = size * 2) {
    // At 10 MB/s, which is a fault and no core's rate.
    seen.push_back(
        on(1, 1, measured("local", size, static_cast<double>(size.count()) / 10, {{"operation", "reduce"}})));
  }
  const Calibration calibration = calibrate({}, seen);
  EXPECT_GE(calibration.machine().bare().machine.model.node.reduce.front().rate.bytes_per_second(), 0.99e9);
  EXPECT_EQ(estimate(calibration, "machine.node.reduce").basis, Basis::assumed);
  const Measurement any = measured("ping-pong", Bytes(8));
  EXPECT_THAT(compare(calibration.machine(), {&any, 1}).notes,
              testing::Contains(HasSubstr("missed a tenth of its own measurements")));
}

TEST(Calibration, SaysThatItAssumesALibrary) {
  const Calibration calibration = calibrate({}, observe(loggp_setup(), between_pairs(false), 1));
  EXPECT_EQ(estimate(calibration, "mpi.library").basis, Basis::assumed);
  const Measurement collective = on(8, 1, measured("bcast", Bytes(8)));
  EXPECT_THAT(compare(calibration.machine(), {&collective, 1}).notes,
              testing::Contains(HasSubstr("mpi.library")));
}

TEST(Calibration, InventsNoSwitchesThatAggregate) {
  const std::vector<Measurement> seen = observe(loggp_setup(), between_pairs(false), 1);
  EXPECT_FALSE(calibrate({}, seen).machine().bare().machine.model.in_network);
}

TEST(Calibration, FindsASlowCableAndItsShaper) {
  hopcast::Setup known;
  known.set("machine.preset", "ethernet-100g-tcp");
  hopcast::Setup shaped = known;
  shaped.set("machine.link", R"({"rate": "50Mb/s", "burst": "6000B"})");
  std::vector<Measurement> plan;
  for (Bytes size(1); size <= mebibytes(1); size = size * 2) {
    plan.push_back(measured("ping-pong", size));
  }
  std::vector<Measurement> seen;
  for (const Point& point : compare(shaped, plan).points) {
    seen.emplace_back(point.measured).time_us = point.predicted_us;
  }
  const Wire link = calibrate(known, seen, {}).machine().bare().machine.model.link;
  EXPECT_NEAR(link.rate.value_or(Rate()).bytes_per_second() * 8 / 50e6, 1, 0.02);
  EXPECT_NEAR(link.burst / Bytes(6000), 1, 0.15);
}

TEST(Calibration, FindsUcxsLowerLimitForStreams) {
  hopcast::Setup machine = with_eager_limit(kibibytes(128));
  machine.set("machine.loggp", R"([{"L": "900ns", "o": "200ns", "g": "150ns", "G": "100Gb/s", "O": "0.2ns/B"},
                                   {"rendezvous": true, "L": "900ns", "o": "200ns", "g": "150ns", "G": "100Gb/s"}])");
  for (const bool has_lower : {false, true}) {
    machine.set("mpi.nonblocking_eager_limit", has_lower ? "16KiB" : "null");
    const MpiSettings found = calibrate({}, observe(machine, between_pairs(), 1)).machine().bare().mpi;
    EXPECT_EQ(found.eager_limit, kibibytes(128));
    EXPECT_EQ(found.nonblocking_eager_limit, has_lower ? std::optional(kibibytes(16)) : std::nullopt);
  }
}

TEST(Calibration, LearnsATaperFromFourNodes) {
  hopcast::Setup machine = with_eager_limit(kibibytes(8));
  machine.set("machine.topology", R"({"type": "fat-tree", "nodes_per_leaf": 2, "oversubscription": 2})");
  const auto alltoall = [](int nodes, Bytes size) {
    Measurement each = on(nodes, 1, measured("alltoall", size));
    each.algorithm = "pairwise";
    return each;
  };
  std::vector<Measurement> plan = between_pairs(false);
  for (Bytes size = kibibytes(128); size <= mebibytes(2); size = size * 2) {
    plan.insert(plan.end(), {alltoall(2, size), alltoall(4, size)});
  }
  hopcast::Setup known;
  known.set("machine.node", R"({"copy": {"rate": "1000GB/s"}})");
  const Calibration calibration = calibrate(known, observe(machine, plan, 1));
  EXPECT_EQ(estimate(calibration, "machine.topology").basis, Basis::fitted);
  // In 13 of its 15 steps, both nodes of a leaf send over its one uplink.
  const Measurement larger = alltoall(16, mebibytes(1));
  EXPECT_NEAR(compare(calibration.machine(), {&larger, 1}).points.at(0).predicted_us /
                  (28 * streaming(mebibytes(1))).microseconds(),
              1, 0.1);
}

TEST(Calibration, LetsAClosedLibraryChangeItsAlgorithmOnMoreNodes) {
  hopcast::Setup machine = with_eager_limit(kibibytes(8));
  machine.set("mpi.algorithms.allgather", "ring");
  std::vector<Measurement> plan = between_pairs();
  for (Bytes size(8); size <= Bytes(256); size = size * 2) {
    plan.push_back(on(3, 1, measured("allgather", size)));
  }
  // On three nodes a ring has as few steps as any. On 64 it has 63, and the best have 6.
  const Measurement larger = on(64, 1, measured("allgather", Bytes(8)));
  EXPECT_LT(
      compare(calibrate({}, observe(machine, plan, 1)).machine(), {&larger, 1}).points.at(0).predicted_us,
      (12 * eager_time(Bytes(8))).microseconds());
}

TEST(Calibration, CallsARateFittedOnlyInTheRangesThatWereMeasured) {
  std::vector<Measurement> seen = observe(loggp_setup(), between_pairs(false), 1);
  for (Bytes size = kibibytes(1); size <= kibibytes(16); size = size * 2) {
    seen.push_back(
        on(1, 1, measured("local", size, static_cast<double>(size.count()) / 1e4, {{"operation", "copy"}})));
  }
  const ParameterEstimate copy = estimate(calibrate({}, seen), "machine.node.copy");
  EXPECT_EQ(copy.basis, Basis::assumed);
  EXPECT_THAT(copy.remedy, testing::EndsWith("fitted only in the ranges to 16KiB"));
}

}  // namespace
}  // namespace hopcast
// NOLINTEND(misc-const-correctness)
