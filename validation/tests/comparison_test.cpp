#include "validation/comparison/study.hpp"
#include "validation/tests/support.hpp"

namespace hopcast {
namespace {

constexpr Bytes size(1001);

Time predicted(const Measurement& m) {
  return Time::rounded(compare(loggp_setup(), {&m, 1}).points.at(0).predicted_us * 1e6);
}

TEST(Harness, TakesTheBenchmarksOwnStatistic) {
  Measurement bcast = measured("bcast", size);
  EXPECT_EQ(predicted(bcast), eager_time(size));
  bcast.statistic = Statistic::min;  // the root is done after its overhead
  EXPECT_EQ(predicted(bcast), o);
  bcast.statistic = Statistic::mean;
  EXPECT_EQ(predicted(bcast), (o + eager_time(size)) / 2);
}

TEST(Harness, CallsInALoopOverlapAndThoseBehindABarrierDoNot) {
  Measurement bcast = measured("bcast", Bytes(1));
  bcast.method = Method::loop;  // one message after another, each of which costs either core o > g
  EXPECT_EQ(predicted(bcast), o);
  bcast.method = Method::barrier;
  EXPECT_GT(predicted(bcast), L);
}

TEST(Harness, AgreesWithARunOfTheSameMethod) {
  for (std::size_t method = 0; method < method_names.size(); ++method) {
    Measurement bcast = on(7, 1, measured("bcast", size));
    bcast.method = static_cast<Method>(method);
    EXPECT_EQ(predicted(bcast),
              time_of(collective_json("bcast", "default", "1001B"),
                      {{"machine.nodes", "7"}, {"workload.method", std::string(method_names.at(method))}}));
  }
}

TEST(Harness, ARootThatShiftsGivesEveryRankTheSameTime) {
  Measurement bcast = measured("bcast", size);
  bcast.shifts_root = true;
  bcast.method = Method::loop;  // two ranks that take turns as the root play ping-pong
  bcast.statistic = Statistic::min;
  EXPECT_EQ(predicted(bcast), eager_time(size));
  bcast.method = Method::barrier;  // each rank is the root half of the time
  Measurement fixed = bcast;
  fixed.shifts_root = false;
  fixed.statistic = Statistic::mean;
  EXPECT_EQ(predicted(bcast), predicted(fixed));
}

TEST(Harness, RunsOneSidedBenchmarksAsOsuDoes) {
  const auto time = [](const std::string& operation, const std::string& sync) {
    Measurement m = measured("one-sided", size, 1, {{"operation", operation}, {"sync", sync}});
    m.method = Method::loop;
    return predicted(m);
  };
  const Time round_trip = 2 * o + 2 * L;
  EXPECT_EQ(time("put", "flush"), round_trip + streaming(size));
  EXPECT_EQ(time("get", "lock"), 3 * round_trip + streaming(size));
}

TEST(Comparison, ScoresEachRunOnceByItsSlowestRank) {
  const double exact = eager_time(size).microseconds();
  // NOLINTNEXTLINE(misc-const-correctness): clang-tidy 19 misses the write below
  std::vector runs{measured("bcast", size, exact), measured("bcast", size, 2 * exact),
                   measured("bcast", size, exact / 2), measured("bcast", size), measured("bcast", Bytes())};
  runs[3].statistic = Statistic::mean;
  const Comparison comparison = compare(loggp_setup(), runs);
  // The deviations are 0, -1/2 and 1, and the runs lie 0, 1 and 1/2 from their median.
  const Errors errors = errors_of(comparison.points);
  EXPECT_EQ(errors.points, 3);
  EXPECT_NEAR(errors.median, 0.5, 1e-9);
  EXPECT_NEAR(errors.p90, 0.9, 1e-9);
  EXPECT_NEAR(errors.worst, 1, 1e-9);
  EXPECT_NEAR(errors.bias, 0, 1e-9);
  EXPECT_NEAR(errors.median_spread.value_or(0), 0.5, 1e-9);
  EXPECT_THAT(comparison.notes, ElementsAre(HasSubstr("1 measurement of collectives of no bytes")));
}

TEST(Study, RefusesToPredictWhatItCalibratesOn) {
  const ScratchFolder folder;
  folder.write("runs.csv",
               "benchmark,nodes,ranks_per_node,size_bytes,time_us\nping-pong,2,1,8,1\nbcast,4,1,8,3\n");
  const auto load = [&](const std::string& selection) {
    return Study::load(
        folder.write("study.json", R"({"calibrate": [{"file": "runs.csv")" + selection +
                                       R"(}], "predict": [{"file": "runs.csv", "benchmark": "bcast"}]})"));
  };
  EXPECT_THAT(refusal([&] { load(""); }), HasSubstr("runs.csv:3 is in both"));
  EXPECT_EQ(import_logs(load(R"(, "ranks": 2)").calibrate).measurements.size(), 1);
  EXPECT_THAT(refusal([&] { load(R"(, "node": 2)"); }), HasSubstr("calibrate[0].nodes"));
}

}  // namespace
}  // namespace hopcast
