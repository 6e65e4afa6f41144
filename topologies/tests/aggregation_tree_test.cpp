#include "topologies/routing/aggregation_tree.hpp"

#include <numeric>

#include "sim/tests/property.hpp"
#include "sim/tests/support.hpp"
#include "topologies/shapes/shapes.hpp"

namespace hopcast {
namespace {

std::vector<CableId> first_adapters(int count) {
  std::vector<CableId> adapters(count);
  std::iota(adapters.begin(), adapters.end(), 0);
  return adapters;
}

bool always(CableId /*cable*/) { return true; }

/// The switch at which a route ends, if each link starts where the last ended; otherwise -1.
int follow(const Wiring& wiring, int at, const Route& route) {
  std::vector<Cable> cables;
  wiring.for_each_cable([&cables](const Cable& cable) { cables.push_back(cable); });
  for (const LinkId link : route) {
    const Cable& cable = cables[cable_of(link)];
    const auto [from, to] =
        link == forward(cable_of(link)) ? std::pair(cable.from, cable.to) : std::pair(cable.to, cable.from);
    at = at == from ? to : -1;
  }
  return at;
}

void check_branches(const Wiring& wiring, const AggregationTree& tree, int radix) {
  std::vector<int> inputs(tree.stages.size());
  for (int index = 0; index + 1 < std::ssize(tree.branches); ++index) {
    const AggregationTree::Branch& branch = tree.branches[index];
    const int stage = index - tree.members();
    RC_ASSERT(branch.parent > std::max(stage, -1));
    RC_ASSERT(follow(wiring, stage < 0 ? index : tree.stages[stage], branch.route) ==
              tree.stages[branch.parent]);
    ++inputs[branch.parent];
  }
  RC_ASSERT(std::ranges::min(inputs) >= 1 && std::ranges::max(inputs) <= radix);
}

TEST(AggregationTree, JoinsEveryMemberOverRealCablesAndOnlyInSwitchesThatCan) {
  check_property([] {
    const int nodes = pick(2, 40);
    const std::array wirings{make_fat_tree({pick(4, 9)}, nodes), make_torus({}, nodes),
                             make_dragonfly({}, nodes)};
    const Wiring& wiring = *wirings.at(pick(0, 2));
    const SwitchGraph graph(wiring, always);
    const std::vector<CableId> adapters = first_adapters(pick(2, nodes));
    std::vector<bool> able(wiring.switches());
    for (int index = 0; index < wiring.switches(); ++index) {
      able[index] = pick(0, 1) == 1;
    }
    for (const CableId adapter : adapters) {
      able[graph.attachments()[adapter]] = true;
    }
    const int radix = pick(2, 5);
    const std::optional<AggregationTree> tree = build_aggregation_tree(
        graph, adapters,
        {radix, [&able](int index) { return able[index] ? std::optional(0) : std::nullopt; }, pick(0, 5)});
    RC_ASSERT(tree.has_value());
    RC_ASSERT(std::ranges::all_of(tree->stages, [&able](int index) -> bool { return able[index]; }));
    check_branches(wiring, *tree, radix);
  });
}

TEST(AggregationTree, HasAStageOnEachLeafAndOneOnTheLeastLoadedSpine) {
  const std::shared_ptr<const Wiring> wiring = make_fat_tree({8}, 16);  // four leaves of four nodes
  const SwitchGraph graph(*wiring, always);
  const int quiet = wiring->switches() - 1;
  const std::optional<AggregationTree> tree = build_aggregation_tree(
      graph, first_adapters(16), {8, [quiet](int index) { return std::optional(index == quiet ? 0 : 1); }});
  ASSERT_TRUE(tree);
  EXPECT_EQ(tree->stages.size(), 5);
  EXPECT_EQ(tree->stages.back(), quiet);
  EXPECT_FALSE(
      build_aggregation_tree(graph, first_adapters(16),
                             {8, [](int index) { return index == 0 ? std::nullopt : std::optional(0); }}));
}

}  // namespace
}  // namespace hopcast
