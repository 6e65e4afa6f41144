// The application library, through its public header alone.

#include <cmath>

#include "sim/tests/support.hpp"
#include "tools/api/hopcast.hpp"

namespace hopcast {
namespace {

constexpr std::string_view plain_machine =
    R"("machine": {"loggp": {"L": "900ns", "o": "200ns", "g": 0, "G": "1ns/B"}})";

ScenarioSet scenario_with(std::string_view workload) {
  return ScenarioSet::parse(fmt::format(R"({{{}, "workload": {}}})", plain_machine, workload));
}

/// The machine takes 2o + L + (s - 1)G: 1.4, 1.5 and 1.6 us. So the errors are 0, 25% and 50%.
class ApiValidation : public testing::Test {
 protected:
  ScratchFolder folder;
  LogOptions logs{
      .files = {folder.write("times.csv",
                             "benchmark,nodes,ranks_per_node,size_bytes,time_us\n"
                             "ping-pong,2,1,101,1.4\nping-pong,2,1,201,2\nping-pong,2,1,301,3.2\n")}};
  std::string against = folder.write("machine.json", fmt::format("{{{}}}", plain_machine));
};

TEST_F(ApiValidation, GivesTypedPoints) {
  const Validation validation = validate(logs, {.against = against});
  const std::vector<Point>& points = std::get<BenchmarkValidation>(validation.result).comparison.points;
  ASSERT_EQ(points.size(), 3);
  EXPECT_NEAR(errors_of(points).median, 0.25, 1e-9);
  EXPECT_EQ(validation.failure, "");
}

// Against a machine the gate is on the longer time over the shorter, which is 0, 33% and 100% above it.
TEST_F(ApiValidation, AppliesTheGateThatWasAskedFor) {
  EXPECT_EQ(validate(logs, {.against = against, .max_error = 0.4, .gate = "median"}).failure, "");
  EXPECT_THAT(validate(logs, {.against = against, .max_error = 0.4, .gate = "worst"}).failure,
              HasSubstr("worst"));
}

TEST_F(ApiValidation, ErrorsNameArgumentsAndNoFlags) {
  EXPECT_THAT([&] { validate(logs); }, testing::ThrowsMessage<InputError>(testing::AllOf(
                                           HasSubstr("`against`"), testing::Not(HasSubstr("--")))));
}

TEST_F(ApiValidation, TakesAMachineWithoutAName) {
  EXPECT_NE(validate(logs, {.machine = hopcast::Setup::load(against), .max_error = 0.4}).failure, "");
}

TEST_F(ApiValidation, RefusesOptionsThatMeanNothing) {
  EXPECT_THROW(validate(logs, {.against = against, .max_error = std::nan("")}), InputError);
  EXPECT_THROW(validate(logs, {.against = against, .tolerance = -1}), InputError);
  EXPECT_THROW(import_measurements({.files = logs.files, .source = {.nodes = 0}}), InputError);
  EXPECT_THROW(import_measurements({.files = logs.files, .text = "{}"}), InputError);
}

TEST_F(ApiValidation, TellsAScenarioFromAStudy) {
  const std::string study = fmt::format(R"({{{}, "predict": [{{"file": "times.csv"}}]}})", plain_machine);
  EXPECT_TRUE(std::holds_alternative<BenchmarkValidation>(
      validate({.files = {folder.write("study.json", study)}}).result));
  const std::string scenario = fmt::format(R"({{{}, "workload": {{"type": "ping-pong"}}}})", plain_machine);
  EXPECT_THAT([&] { validate({.files = {folder.write("scenario.json", scenario)}}); },
              testing::ThrowsMessage<InputError>(HasSubstr("trace")));
}

TEST(ApiSweep, KeepsAFailedPointAsARow) {
  ScenarioSet scenarios = scenario_with(R"({"type": "collective", "operation": "bcast", "size": 101})");
  scenarios.sweep("workload.root", "0,2");  // of two ranks
  const SweepResult sweep = run_sweep(scenarios);
  ASSERT_EQ(sweep.rows.size(), 2);
  EXPECT_EQ(sweep.rows[0].time_us(), 1.4);
  EXPECT_EQ(sweep.rows[1].failure, Failure::input);
  EXPECT_THAT(sweep.error, HasSubstr("1 of 2 points failed"));
}

TEST(ApiSweep, RefusesAShardOrAResumptionThatCannotBe) {
  const ScenarioSet scenarios = scenario_with(R"({"type": "ping-pong"})");
  EXPECT_THROW(run_sweep(scenarios, {.shard = {0, 0}}), InputError);
  EXPECT_THROW(run_sweep(scenarios, {.shard = {5, 2}}), InputError);
  EXPECT_THROW(run_sweep(scenarios, {.resumes = true}), InputError);
}

TEST(ApiFabrics, DescribesEachDifferentMachineOnce) {
  ScenarioSet scenarios = scenario_with(R"({"type": "ping-pong"})");
  scenarios.sweep("machine.nodes", "4,6");
  scenarios.sweep("workload.size", "8,16,32");
  const FabricSurvey survey = describe_fabrics(scenarios);
  ASSERT_EQ(survey.fabrics.size(), 2);
  EXPECT_EQ(survey.fabrics[1].nodes, 6);
}

}  // namespace
}  // namespace hopcast
