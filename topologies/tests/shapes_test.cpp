#include "topologies/shapes/shapes.hpp"

#include "sim/tests/support.hpp"
#include "topologies/analysis/analysis.hpp"
#include "topologies/routing/router.hpp"

namespace hopcast {
namespace {

/// Switches, cables and diameter.
std::array<std::int64_t, 3> counts(const std::shared_ptr<const Wiring>& wiring, int rails = 1) {
  const FabricSummary summary = summarise(Fabric(wiring, rails), Rate());
  return {summary.switches, summary.node_cables + summary.switch_cables, summary.diameter};
}

TEST(FatTree, AFullOneHasTheTextbookCounts) {
  // Al-Fares, Loukissas and Vahdat (2008): k^3/4 nodes, 5k^2/4 switches, and as many cables at each level as
  // nodes.
  EXPECT_THAT(counts(make_fat_tree({.radix = 8}, 128)), ElementsAre(80, 3 * 128, 6));
  EXPECT_THAT(counts(make_fat_tree({.radix = 36}, 648), 2), ElementsAre(2 * (36 + 18), 2 * 2 * 648, 4));
  EXPECT_THAT(counts(make_fat_tree({.radix = 36}, 36)), ElementsAre(1, 36, 2));
}

TEST(FatTree, APartlyFilledOneHasNoMoreSpinesThanItNeeds) {
  // 6 leaves with 12 ports up; those 72 cables fill 2 spines.
  const auto tree = make_fat_tree({.radix = 36, .oversubscription = 2}, 128);
  EXPECT_THAT(counts(tree), ElementsAre(6 + 2, 128 + 72, 4));
  EXPECT_DOUBLE_EQ(summarise(Fabric(tree, 1), Rate()).oversubscription, 2);
}

TEST(FatTree, OversubscriptionIsRoundedToWholePorts) {
  EXPECT_EQ((FatTreeShape{.radix = 20, .oversubscription = 4}.ports_up()), 4);
  EXPECT_EQ((FatTreeShape{.radix = 32, .oversubscription = 2}.ports_up()),
            11);  // 21/11 is nearer 2 than 22/10
  EXPECT_EQ((FatTreeShape{.radix = 4, .oversubscription = 100}.ports_up()), 1);
}

TEST(FatTree, AMillionNodesNeedNoTable) {
  const Fabric fabric(make_fat_tree({.radix = 256}, 1 << 20), 1);
  Route route;
  Router(fabric, Routing::fixed, 1).route({0, (1 << 20) - 1}, route);
  EXPECT_EQ(route.size(), 6U);
}

TEST(Dragonfly, TheBalancedOneOfThePaper) {
  // Kim et al.'s example: p = h = 2 and a = 4 give 9 groups and 72 nodes.
  EXPECT_THAT(counts(make_dragonfly({}, 72)), ElementsAre(36, 72 + 9 * 6 + 9 * 8 / 2, 5));
}

TEST(Torus, HasACableForEachSwitchAndDimension) {
  EXPECT_THAT(counts(make_torus({{4, 5, 3}}, 60)), ElementsAre(60, 60 + 3 * 60, 2 + (2 + 2 + 1)));
  EXPECT_THAT(counts(make_torus({{2, 2, 2}}, 8)), ElementsAre(8, 8 + 12, 2 + 3));  // a cube
}

TEST(Shapes, RefuseMoreNodesThanTheyHold) {
  EXPECT_THAT(refusal([] { make_fat_tree({.radix = 4, .levels = 2}, 9); }), HasSubstr("hold 8 nodes"));
  EXPECT_THAT(refusal([] { make_torus({{2, 2}}, 5); }), HasSubstr("holds 4 nodes"));
  EXPECT_THAT(refusal([] { make_dragonfly({2, 2, 1}, 13); }), HasSubstr("holds 12 nodes"));
  EXPECT_THAT(refusal([] { make_dragonfly({2, 2, 1, 4}, 4); }), HasSubstr("3 groups at most"));
  EXPECT_THAT(refusal([] { make_torus({{4096, 4096, 4096}}, 2); }), HasSubstr("past the limit"));
}

}  // namespace
}  // namespace hopcast
