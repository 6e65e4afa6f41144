#include "scenarios/format/limits.hpp"
#include "scenarios/machine/settings.hpp"

namespace hopcast {
namespace {

constexpr Limits<int> ports{1, 4096};

Parameters fat_tree_parameters(FatTreeShape& shape) {
  return {
      value("radix", shape.radix, "Ports of a switch", {{4, ports.highest}}),
      value("oversubscription", shape.oversubscription,
            "A leaf's ports down over its ports up, rounded to whole ports", {{0.01, 4096}}),
      value("nodes_per_leaf", shape.nodes_per_leaf, "By default as many as a leaf has ports for", ports),
      value("levels", shape.levels, "Levels of switches; by default the fewest that hold the nodes",
            {{1, 24}}),
      value("uplink_rate", shape.uplink_rate, "Of the cables between switches, where it is not the nodes'"),
      value("rail_optimised", shape.rail_optimised,
            "NIC k of every node is on a leaf of rail k, and the rails share their spines; otherwise each "
            "has its own tree")};
}

Parameters dragonfly_parameters(DragonflyShape& shape) {
  return {
      value("nodes_per_switch", shape.nodes_per_switch,
            "p; by default that of the smallest balanced dragonfly that holds the nodes", ports),
      value("switches_per_group", shape.switches_per_group, "a; 2p by default", ports),
      value("global_links", shape.global_links, "h, each switch's cables to other groups; p by default",
            ports),
      value("groups", shape.groups, "By default as many as the nodes fill", {{1, 1 << 16}}),
      value("local_rate", shape.local_rate, "Of the cables within a group, where it is not the nodes'"),
      value("global_rate", shape.global_rate, "Of the cables between groups, where it is not the nodes'"),
      value("global_latency", shape.global_latency, "What a cable between groups adds"),
      value("local_cables", shape.local_cables, "Parallel cables between two switches of a group's row",
            ports),
      value("rows", shape.rows,
            "With several, a switch is joined only to its own row and column, as in Aries", ports),
      value("column_cables", shape.column_cables, "Parallel cables between two switches of a column", ports)};
}

Parameters dragonfly_plus_parameters(DragonflyPlusShape& shape) {
  return {
      value("nodes_per_leaf", shape.nodes_per_leaf, "Nodes on each leaf", ports),
      value("leaves", shape.leaves, "In each group", ports),
      value("spines", shape.spines, "In each group; each has a cable to each of its leaves", ports),
      value("global_links", shape.global_links, "Each spine's cables to other groups", ports),
      value("groups", shape.groups, "By default as many as the nodes fill", {{1, 1 << 16}}),
      value("uplink_rate", shape.uplink_rate, "Of the cables between switches, where it is not the nodes'"),
      value("global_latency", shape.global_latency, "What a cable between groups adds")};
}

Parameters hypercube_parameters(TorusShape& shape) {
  return {value("nodes_per_switch", shape.nodes_per_switch, "Nodes on each switch", ports),
          value("cables", shape.cables, "Parallel cables between two neighbours", ports)};
}

Parameters torus_parameters(TorusShape& shape) {
  Parameters members = hypercube_parameters(shape);
  members.insert(members.begin(),
                 list(
                     "dimensions", shape.dimensions,
                     "Switches along each dimension; by default three that are nearly equal",
                     [](int& size) { return value("", size, "Switches in a ring", {{1, most_ranks}}); },
                     [&shape] {
                       if (shape.dimensions.size() > 32) {
                         throw InputError("a torus has at most 32 dimensions");
                       }
                     }));
  return members;
}

Parameters shape_parameters(TopologySettings& topology) {
  switch (topology.type) {
    case TopologyType::fat_tree:
      return fat_tree_parameters(topology.fat_tree);
    case TopologyType::dragonfly:
      return dragonfly_parameters(topology.dragonfly);
    case TopologyType::torus:
      return torus_parameters(topology.torus);
    case TopologyType::dragonfly_plus:
      return dragonfly_plus_parameters(topology.dragonfly_plus);
    case TopologyType::hypercube:
      return hypercube_parameters(topology.torus);
    case TopologyType::file:
      return {value("file", topology.file,
                    "The output of ibnetdiscover, a Slurm topology.conf, or a Graphviz graph")
                  .required(),
              value("cables", topology.cables,
                    "Parallel cables for each link between switches that the file lists", ports)};
    default:
      return {};
  }
}

Parameters fault_parameters(Fault& fault) {
  return {
      value("from", fault.from, "A node or a switch, as `hopcast topology --format dot` names it").required(),
      value("to", fault.to, "The other end; by default any"),
      value("rail", fault.rail, "By default every rail"),
      value("cables", fault.cables, "How many of the cables so named; by default all", {{1, most_ranks}}),
      value("speed", fault.speed, "The part of its rate that each keeps; 0 is down", {{0, 1}})};
}

}  // namespace

Parameter declare_topology(TopologySettings& topology) {
  return section("topology", "How the nodes are joined", [&topology] {
    Parameters members = shape_parameters(topology);
    members.insert(
        members.begin(),
        choice("type", topology.type,
               {{"switch", "Every node on one switch"},
                {"fat-tree", "Leaves, and as many levels above them as it takes"},
                {"dragonfly", "Groups of switches, each joined to every other"},
                {"torus", "Rings of switches in any number of dimensions"},
                {"file", "A real fabric, from a file"},
                {"dragonfly-plus", "Groups of leaves and spines, each joined to every other"},
                {"hypercube", "Switches at the corners of a cube of as many dimensions as it takes"}},
               "The shape"));
    return members;
  });
}

Parameter declare_routing(Routing& routing) {
  return choice("routing", routing,
                {{"static", "The topology's own: destination-mod-k, minimal, dimension-order or balanced"},
                 {"ecmp", "One of the shortest routes, by a hash of the two ranks"},
                 {"adaptive", "The least loaded route, for each message and each part of a long one"},
                 {"ugal", "A dragonfly's adaptive routing, which may go by way of a third group"},
                 {"destination-mod-k", "A fat tree's static routing"},
                 {"minimal", "A dragonfly's static routing, over at most one global link"},
                 {"dimension-order", "A torus's static routing"},
                 {"balanced", "A file's static routing: shortest paths, spread evenly"},
                 {"spray", "Each packet on a random one of the shortest routes"}},
                "How routes are chosen");
}

Parameter declare_faults(std::vector<Fault>& faults) {
  return list("faults", faults, "Cables that are slow or down", [](Fault& fault) {
    return section("", "Some cables", [&fault] { return fault_parameters(fault); });
  });
}

Parameter declare_hosts(std::vector<std::string>& hosts, std::string help) {
  return list("hosts", hosts, std::move(help),
              [](std::string& names) { return value("", names, "Names, such as node[0-3],node7"); });
}

}  // namespace hopcast
