#include <map>
#include <set>

#include "sim/tests/property.hpp"
#include "sim/tests/support.hpp"
#include "topologies/analysis/analysis.hpp"
#include "topologies/importers/importers.hpp"
#include "topologies/routing/router.hpp"
#include "topologies/shapes/shapes.hpp"

namespace hopcast {
namespace {

std::shared_ptr<const Wiring> as_imported(const std::shared_ptr<const Wiring>& wiring) {
  return make_listed_wiring(read_dot(draw(Fabric(wiring, 1), {})));
}

std::shared_ptr<const Wiring> pick_regular_wiring() {
  const int kind = pick(0, 4);
  if (kind == 0) {
    return make_fat_tree({pick(4, 9), pick(1, 8) / 2.0}, pick(1, 30));
  }
  const int per_switch = pick(1, 2);
  if (kind == 1) {
    const int rows = pick(1, 2);
    const int per_group = rows * pick(1, 3);
    const int global = pick(1, 2);
    const int groups = pick(1, per_group * global + 1);
    return make_dragonfly({per_switch, per_group, global, groups, {}, {}, {}, pick(1, 2), rows, pick(1, 3)},
                          pick(1, per_switch * per_group * groups));
  }
  if (kind == 2) {
    const DragonflyPlusShape shape{per_switch, pick(1, 3), pick(2, 3), 2};
    return make_dragonfly_plus(shape, pick(1, 5 * per_switch * shape.leaves));
  }
  if (kind == 3) {
    return make_hypercube({{}, per_switch, pick(1, 3)}, pick(1, 30));
  }
  const std::vector<int> sizes{pick(1, 5), pick(1, 3), pick(1, 2)};
  return make_torus({sizes, per_switch, pick(1, 2)}, pick(1, per_switch * sizes[0] * sizes[1] * sizes[2]));
}

/// Follows a route cable by cable. Nodes are negative here, and each plane has its own switches.
bool leads(const Fabric& fabric, const std::vector<std::pair<int, int>>& ends, const Route& route, int source,
           int destination) {
  int at = -1 - source;
  std::set<LinkId> used;
  for (const LinkId link : route) {
    const auto [from, to] = ends.at(cable_of(link));
    const bool ahead = link == forward(cable_of(link));
    if (at != (ahead ? from : to) || fabric.speed(cable_of(link)) == 0 || (at < 0 && !used.empty()) ||
        !used.insert(link).second) {
      return false;
    }
    at = ahead ? to : from;
  }
  return at == -1 - destination;
}

std::vector<std::pair<int, int>> cable_ends(const Fabric& fabric) {
  std::vector<std::pair<int, int>> ends;
  fabric.for_each_cable([&](CableId /*id*/, int plane, const Cable& cable) {
    const int first = plane * fabric.wiring().switches();
    ends.emplace_back(cable.at_node ? -1 - cable.from : first + cable.from, first + cable.to);
  });
  return ends;
}

void check_routes_to(int destination, const Fabric& fabric, Router& router, int rail, bool shortest) {
  const auto ends = cable_ends(fabric);
  const auto graph = fabric.make_graph(rail);
  const std::vector<int> distance = graph->distances_to(graph->attachments()[destination]);
  for (int source = 0; source < fabric.wiring().nodes(); ++source) {
    const int fewest = distance[graph->attachments()[source]];
    if (fewest == SwitchGraph::unreachable) {
      continue;
    }
    Route route;
    router.route({source, destination, rail, static_cast<std::uint64_t>(source * 100 + destination)}, route);
    RC_ASSERT(leads(fabric, ends, route, source, destination));
    RC_ASSERT(!shortest || std::ssize(route) == fewest + 2);
  }
}

TEST(Routes, EveryOneLeadsToItsNodeOverCablesThatWork) {
  check_property([] {
    const bool imported = pick(0, 3) == 0;
    const auto wiring = imported ? as_imported(pick_regular_wiring()) : pick_regular_wiring();
    std::vector<Fault> faults;
    wiring->for_each_cable([&, broken = pick(0, 1) == 1](const Cable& cable) {
      if (broken && !cable.at_node && faults.size() < 4 && pick(0, 5) == 0) {
        faults.push_back({wiring->switch_name(cable.from), wiring->switch_name(cable.to), {}, 1});
      }
    });
    const Fabric fabric(wiring, pick(1, 2), faults);
    RC_ASSERT(cable_ends(fabric).size() == fabric.cables());
    RandomStream loads(1);
    Router router(fabric, static_cast<Routing>(pick(0, 2)), 1,
                  [&](std::span<const LinkId> /*links*/) { return Time(loads.below(100)); });
    // A dragonfly's minimal route has one global link, which need not make it the shortest.
    const bool shortest = imported || (faults.empty() && wiring->own_routing() != Routing::minimal);
    const int rail = pick(0, fabric.rails() - 1);
    for (int destination = 0; destination < wiring->nodes(); ++destination) {
      check_routes_to(destination, fabric, router, rail, shortest);
    }
  });
}

/// Pods of leaves that are mostly alike, under a few cores, with some stray cables and hosts.
std::shared_ptr<const Wiring> pick_irregular_wiring() {
  Inventory inventory;
  const int cores = pick(0, 3);
  int switches = cores;
  const auto add_hosts = [&inventory](int at, int count) {
    for (; count > 0; --count) {
      inventory.cables.push_back({static_cast<int>(inventory.nodes.size()), at, true});
      inventory.nodes.push_back(fmt::format("n{}", inventory.nodes.size()));
    }
  };
  const auto join = [&inventory](int at, int first, int count) {
    for (int peer = first; peer < first + count; ++peer) {
      inventory.cables.push_back({at, peer});
    }
  };
  for (int pods = pick(1, 3); pods > 0; --pods) {
    const int first = switches;
    const int middles = pick(1, 3);
    for (; switches < first + middles; ++switches) {
      join(switches, 0, cores);
    }
    for (int leaves = pick(1, 5), hosts = pick(1, 4); leaves > 0; --leaves, ++switches) {
      join(switches, first, middles);
      add_hosts(switches, hosts);
    }
  }
  for (int strays = pick(0, 3); strays > 0; --strays) {
    pick(0, 1) == 0 ? add_hosts(pick(0, switches - 1), 1)
                    : join(pick(0, switches - 1), pick(0, switches - 1), 1);
  }
  inventory.switches.resize(switches);
  return make_listed_wiring(inventory, pick(1, 2));
}

/// Balanced routing as its definition reads: the link that each switch takes for each adapter.
std::map<std::pair<int, int>, SwitchGraph::Port> balanced_by_definition(const SwitchGraph& graph) {
  std::map<std::pair<int, int>, SwitchGraph::Port> table;
  std::map<LinkId, int> all_routes;
  const std::vector<int>& homes = graph.attachments();
  for (int goal = 0; goal < graph.switches(); ++goal) {
    const std::vector<int> distance = graph.distances_to(goal);
    std::multimap<int, int, std::greater<>> farthest_first;
    for (int at = 0; at < graph.switches(); ++at) {
      farthest_first.emplace(distance[at], at);
    }
    std::map<LinkId, int> to_goal;
    for (int adapter = 0; adapter < std::ssize(homes); ++adapter) {
      std::map<int, int> passing;
      for (const auto& [far, at] : farthest_first) {
        const int sources = static_cast<int>(std::ranges::count(homes, at)) + passing[at];
        if (homes[adapter] != goal || far <= 0 || sources == 0) {
          continue;
        }
        const SwitchGraph::Port best =
            std::ranges::min(graph.ports(at), {}, [&](const SwitchGraph::Port& port) {
              return std::tuple(distance[port.peer], to_goal[port.link], all_routes[port.link]);
            });
        table[{at, adapter}] = best;
        ++to_goal[best.link];
        all_routes[best.link] += sources;
        passing[best.peer] += sources;
      }
    }
  }
  return table;
}

TEST(Routes, BalancedOnesAndTheDiameterFollowTheirDefinitions) {
  check_property([] {
    const Fabric fabric(pick(0, 3) == 0 ? as_imported(pick_regular_wiring()) : pick_irregular_wiring(), 1);
    const SwitchGraph& graph = *fabric.graph(0);
    const auto table = balanced_by_definition(graph);
    Router router(fabric, Routing::balanced, 1);
    int diameter = 0;
    for (int source = 0; source < fabric.wiring().nodes(); ++source) {
      for (int destination = 0; destination < fabric.wiring().nodes(); ++destination) {
        if (source == destination || graph.part_of(source) != graph.part_of(destination)) {
          continue;
        }
        Route expected{forward(source)};
        for (int at = graph.attachments()[source]; at != graph.attachments()[destination];) {
          expected.push_back(table.at({at, destination}).link);
          at = table.at({at, destination}).peer;
        }
        expected.push_back(backward(destination));
        Route route;
        router.route({source, destination}, route);
        RC_ASSERT(route == expected);
        diameter = std::max(diameter, static_cast<int>(expected.size()));
      }
    }
    RC_ASSERT(summarise(fabric, {}).diameter == diameter);
  });
}

TEST(Routes, NoSwitchOfAFatTreeHasMoreCablesThanPorts) {
  check_property([] {
    const int radix = pick(4, 13);
    const auto tree = make_fat_tree({radix, pick(1, 8) / 2.0}, pick(1, 300));
    std::vector<int> ports(tree->switches());
    tree->for_each_cable([&](const Cable& cable) {
      ++ports.at(cable.to);
      if (!cable.at_node) {
        ++ports.at(cable.from);
      }
    });
    RC_ASSERT(std::ranges::max(ports) <= radix);
    RC_ASSERT(std::ranges::min(ports) > 0);
  });
}

/// The most routes on one link when every node sends `shift` places on.
int worst_load(const Fabric& fabric, int shift) {
  Router router(fabric, Routing::fixed, 1);
  Route links;
  for (int node = 0; node < fabric.wiring().nodes(); ++node) {
    router.route({node, (node + shift) % fabric.wiring().nodes()}, links);
  }
  std::map<LinkId, int> loads;
  int worst = 0;
  for (const LinkId link : links) {
    worst = std::max(worst, ++loads[link]);
  }
  return worst;
}

TEST(Routes, DestinationModKLetsEveryShiftPassWithoutSharing) {
  // Zahavi (2012) proves this of full fat trees.
  const Fabric fabric(make_fat_tree({.radix = 6}, 54), 1);
  for (int shift = 1; shift < 54; ++shift) {
    EXPECT_EQ(worst_load(fabric, shift), 1) << shift;
  }
}

TEST(Routes, ARailOptimisedTreeKeepsARailOnItsLeafAndJoinsTheRails) {
  constexpr int nodes = 9;  // in groups of four
  const Fabric fabric(make_fat_tree({.radix = 8, .rail_optimised = true}, nodes, 2), 2);
  const std::vector<std::pair<int, int>> ends = cable_ends(fabric);
  Router router(fabric, Routing::fixed, 1);
  for (int pair = 0; pair < nodes * nodes * 4; ++pair) {
    const RouteRequest request{.source = pair / 4 % nodes,
                               .destination = pair / 4 / nodes,
                               .rail = pair % 2,
                               .arrival_rail = pair / 2 % 2};
    if (request.source != request.destination) {
      Route route;
      router.route(request, route);
      EXPECT_TRUE(leads(fabric, ends, route, request.source, request.destination)) << pair;
      EXPECT_EQ(
          route.size(),
          request.source / 4 == request.destination / 4 && request.rail == request.arrival_rail ? 2 : 4);
    }
  }
}

TEST(Routes, BalancedOnesSpreadOverParallelCables) {
  // 8 nodes a leaf share 4 cables up, two to each spine.
  EXPECT_EQ(worst_load(Fabric(as_imported(make_fat_tree({.radix = 12, .oversubscription = 2}, 48)), 1), 8),
            2);
}

TEST(Faults, APartitionNamesItsNodes) {
  const auto tree = make_fat_tree({.radix = 4}, 8);
  const std::vector<int> all{0, 1, 2, 3, 4, 5, 6, 7};
  const std::vector<Fault> leaf{{"Leaf0", "spine0"}, {"spine1", "leaf0"}};
  EXPECT_THAT(refusal([&] { Fabric(tree, 1, leaf).check_connected(all); }),
              HasSubstr(R"(no route joins "node2" to "node0", "node1")"));
  EXPECT_EQ(summarise(Fabric(tree, 1, leaf), Rate()).partitions, 2);
}

TEST(Faults, AnotherRailStandsInForOneThatIsDown) {
  const std::vector<Fault> faults{{.from = "node1", .rail = 0}};
  const Fabric fabric(make_single_switch(3), 2, faults);
  EXPECT_EQ(fabric.working_rail(0, 1, 0), 1);
  EXPECT_EQ(fabric.working_rail(0, 2, 0), 0);
}

TEST(Faults, MustNameCablesThatExist) {
  const auto why = [](const Fault& fault) {
    return refusal([&] { Fabric(make_fat_tree({.radix = 4}, 8), 1, {&fault, 1}); });
  };
  EXPECT_THAT(why({"laef1"}), HasSubstr("the nearest name is \"leaf1\""));
  EXPECT_THAT(why({"leaf0", "leaf1"}), HasSubstr("has 0 cables to \"leaf1\""));
  EXPECT_THAT(why({.from = "leaf0", .rail = 1}), HasSubstr("rails are 0 to 0"));
}

}  // namespace
}  // namespace hopcast
