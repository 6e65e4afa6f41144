// The errors of the predictions against real MPI on the testbed. A change for the worse fails here; after one
// for the better, lower the limit, and correct docs/testbed.md.

#include <nlohmann/json.hpp>

#include "tools/tests/support.hpp"

namespace hopcast {
namespace {

std::string testbed(const std::string& file) { return source_path("validation/studies/testbed/" + file); }

nlohmann::json json_of(std::vector<std::string> arguments) {
  arguments.insert(arguments.end(), {"--format", "json"});
  const Exit exit = hopcast_with(arguments);
  EXPECT_EQ(exit.status, 0) << exit.err;
  return nlohmann::json::parse(exit.out);
}

struct Limits {
  const char* study;
  int points;
  double median;
  double p90;

  friend std::ostream& operator<<(std::ostream& out, const Limits& limits) { return out << limits.study; }
};

class TestbedStudy : public testing::TestWithParam<Limits> {};

TEST_P(TestbedStudy, IsPredictedNoWorseThanBefore) {
  const Limits& limits = GetParam();
  if (is_sanitized && limits.study != std::string_view("overlap")) {
    GTEST_SKIP() << "each calibrates anew, which is slow under the sanitizers";
  }
  const nlohmann::json summary = json_of({"validate", testbed(limits.study) + ".json"}).at("summary");
  EXPECT_EQ(summary.at("points"), limits.points);
  EXPECT_LE(summary.at("median_error"), limits.median);
  EXPECT_LE(summary.at("p90_error"), limits.p90);
}

INSTANTIATE_TEST_SUITE_P(
    Each, TestbedStudy,
    testing::Values(Limits{"one-switch", 42, 0.02, 0.21}, Limits{"tree", 42, 0.02, 0.24},
                    Limits{"striped-pair", 34, 0.025, 0.06}, Limits{"equal-rails", 35, 0.02, 0.17},
                    Limits{"unequal-rails", 76, 0.02, 0.07}, Limits{"multi-port", 25, 0.035, 0.18},
                    Limits{"two-sites", 78, 0.065, 0.24}, Limits{"three-sites", 78, 0.04, 0.18},
                    Limits{"overlap", 24, 0.015, 0.02}, Limits{"one-sided", 192, 0.025, 0.24},
                    Limits{"two-jobs", 49, 0.09, 0.28}, Limits{"bursts", 35, 0.12, 0.28},
                    Limits{"incast-8", 7, 0.36, 0.45}, Limits{"incast-12", 7, 0.15, 0.32},
                    Limits{"incast-16", 7, 0.15, 0.25}, Limits{"slow-start-5ms", 7, 0.02, 0.05},
                    Limits{"slow-start-20ms", 7, 0.02, 0.03}));

TEST(TestbedReplays, ArePredictedNoWorseThanBefore) {
  if (is_sanitized) {
    GTEST_SKIP() << "the calibration is slow under the sanitizers";
  }
  const ScratchFolder folder;
  std::filesystem::copy(testbed(""), folder.path(""), std::filesystem::copy_options::recursive);
  ASSERT_EQ(
      hopcast_with({"calibrate", folder.path("tree.json"), "-o", folder.path("calibrated.json")}).status, 0);
  for (const auto& [scenario, limit] : {std::pair("lammps.json", 0.09), {"gromacs.json", 0.03}}) {
    const nlohmann::json summary = json_of({"validate", folder.path(scenario)}).at("summary");
    EXPECT_LE(std::abs(summary.at("total").at("error").get<double>()), limit) << scenario;
  }
}

}  // namespace
}  // namespace hopcast
