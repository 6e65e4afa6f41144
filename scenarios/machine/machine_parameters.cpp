#include "scenarios/format/limits.hpp"
#include "scenarios/machine/assembly.hpp"
#include "scenarios/machine/loggp_parameters.hpp"
#include "scenarios/machine/presets.hpp"
#include "scenarios/machine/settings.hpp"

namespace hopcast {
namespace {

Parameters link_parameters(Wire& link, PacketSettings& packets) {
  return {
      value("rate", link.rate, "A cable's data rate in each direction; without it, G sets the pace"),
      value("mtu", link.mtu, "The most payload in a packet", {{Bytes(1), mebibytes(1)}}),
      value("header", link.header, "All that a packet carries beside its payload",
            {{Bytes(), kibibytes(64)}}),
      value("buffer", link.buffer,
            "The most that waits at a switch's port; under lossless flow control, in one lane of an input",
            {{kibibytes(1), gibibytes(1)}}),
      value("burst", link.burst, "What an idle cable passes at once, where a token bucket sets its rate",
            {{Bytes(), mebibytes(16)}}),
      value("lanes", packets.lanes, "For the packet engine: the virtual lanes that keep routes from deadlock",
            {{1, PacketSettings().lanes}}),
      value("node_latency", packets.node_cable_latency,
            "For the packet engine: the part of L on each node's cable; by default half of switch_latency, "
            "but at most a quarter of L"),
  };
}

}  // namespace

void check_cluster(const Cluster& cluster) {
  if (cluster.loggp.ranges.empty()) {
    throw InputError(R"(give a "preset" (see `hopcast list presets`), or "loggp" with L, o, g and G)");
  }
  if (!cluster.link.rate &&
      !std::ranges::all_of(cluster.loggp.ranges, [](const LogGP& r) { return r.gap_per_byte.has_value(); })) {
    throw InputError(R"(missing key "G" in "loggp", and no "link.rate" stands in for it)");
  }
  if (cluster.node.shared_memory && cluster.node.shared_memory->loggp.ranges.empty()) {
    throw InputError("node.shared_memory.loggp is empty");
  }
}

void settle_cluster(Cluster& cluster, const Given& given) {
  check_cluster(cluster);
  if (cluster.node.gpu && !given("ranks_per_node")) {
    cluster.ranks_per_node = cluster.node.gpu->per_node;
  }
}

Parameter declare_preset(std::string& name) {
  std::vector<Choice> choices;
  for (const Preset& preset : presets()) {
    choices.push_back({preset.name, preset.description});
  }
  return choice("preset", name, choices, "A known machine, whose values the other keys override");
}

Parameters cluster_parameters(ClusterSettings& settings, Cluster& model) {
  Parameters all{
      declare_preset(settings.preset),
      value("ranks_per_node", model.ranks_per_node, "Ranks on each node; by default 1, or one for each GPU",
            {{1, most_ranks}}),
      declare_topology(settings.topology),
      declare_routing(model.routing),
      declare_faults(settings.faults),
      declare_loggp("loggp", model.loggp, "The cost of a message between two nodes on one switch"),
      section("link", "The cables", [&model] { return link_parameters(model.link, model.packets); }),
      value("switch_latency", model.switch_latency, "What each switch after the first adds"),
      value("multicast", model.multicast,
            "The switches can copy a packet to several ports, for hardware collectives"),
      declare_in_network(settings, model.in_network),
      choice("transport", model.transport,
             {{"rdma", "The NIC reads and writes memory itself"},
              {"tcp", "The cores copy everything, within a window"}},
             "What the NICs can do"),
      value("tcp_window", model.tcp_window, "The most that a TCP connection has unacknowledged",
            {{kibibytes(1), largest_message}}),
      declare_node(model.node),
      value(
          "uplink", settings.uplink,
          "The rate that all of a site's wide-area traffic shares, in each direction; by default unlimited"),
      value("gateway", settings.gateway, "The node on whose switch a site's uplink is; by default the first"),
  };
  std::ranges::move(packet_parameters(model.packets), std::back_inserter(all));
  return all;
}

Parameter declare_machine(MachineSettings& machine) {
  Machine& model = machine.model;
  const auto members = [&machine, &model] {
    Parameters all{
        value("nodes", machine.nodes,
              "Nodes; by default 2, or as many as a trace fills or a topology of fixed size has",
              {{1, most_ranks}}),
        value("rails", machine.rails,
              "NICs on each node; by default 1, one for each GPU, or as many as a trace uses or a dump shows",
              {{1, most_rails}}),
        list(
            "rail_speeds", model.rail_speeds, "For unequal rails: a factor on each one's bandwidth",
            [](double& speed) { return value("", speed, "1 is the machine's own", {{0.001, 1000}}); },
            [&model] { check_count("rails", std::ssize(model.rail_speeds), most_rails); }),
        choice("placement", machine.placement,
               {{"block", "Neighbouring ranks share a node"},
                {"cyclic", "Ranks go to the nodes in turn"},
                {"random", "Each rank anywhere"},
                {"random-nodes", "As block, with the nodes in random order"}},
               "How ranks lie on the job's nodes"),
        declare_hosts(
            machine.hosts,
            "The job's nodes in order, such as node[0-3],node7; with repeats, one name for each rank"),
        value("chunk", model.chunk, "No effect; it is accepted so that older scenarios open",
              {{Bytes(1), largest_message}}),
        declare_sites(machine),
        declare_wan(machine.wan)};
    // If sites are listed, these keys belong to each site instead.
    const Parameters own = machine.sites.empty() ? cluster_parameters(machine, model) : Parameters();
    all.insert(all.begin() + 1, own.begin(), own.end());
    return all;
  };
  return section("machine", "The hardware", members, [&machine](const Given& given) {
    if (machine.sites.empty()) {
      settle_cluster(machine.model, given);
    }
  });
}

}  // namespace hopcast
