#include "sim/kernel/random.hpp"

#include <map>
#include <set>

#include "sim/tests/support.hpp"

namespace hopcast {
namespace {

TEST(RandomStream, IsSplitMix64) {
  // The first values of java.util.SplittableRandom(0), the generator's reference implementation.
  RandomStream stream(0);
  EXPECT_EQ(stream.next(), 0xe220a8397b1dcdafU);
  EXPECT_EQ(stream.next(), 0x6e789e6aa1b965f4U);
}

TEST(RandomStream, DependsOnSeedPurposeAndIndex) {
  EXPECT_EQ(RandomStream(1, "noise", 2).next(), RandomStream(1, "noise", 2).next());
  const std::set<std::uint64_t> firsts{RandomStream(1, "noise", 2).next(), RandomStream(2, "noise", 1).next(),
                                       RandomStream(1, "noise", 3).next(),
                                       RandomStream(1, "route", 2).next()};
  EXPECT_EQ(firsts.size(), 4U);
}

TEST(RandomStream, ExponentialHasItsMean) {
  RandomStream stream(1, "test");
  double sum = 0;
  for (int i = 0; i < 10'000; ++i) {
    sum += stream.exponential(5);
  }
  EXPECT_NEAR(sum / 10'000, 5, 0.2);  // four standard errors of 5 / sqrt(10,000)
}

TEST(RandomStream, PermutationsAreEquallyLikely) {
  RandomStream stream(1, "test");
  std::map<std::vector<int>, int> seen;
  for (int i = 0; i < 6000; ++i) {
    ++seen[stream.permutation(3)];
  }
  EXPECT_EQ(seen.size(), 6U);
  for (const auto& [order, count] : seen) {
    EXPECT_NEAR(count, 1000, 116);  // four deviations of sqrt(6000 * 1/6 * 5/6)
  }
}

}  // namespace
}  // namespace hopcast
