#include "scenarios/format/idle_keys.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace hopcast {
namespace {

bool has_own_proxy_costs(const Scenario& scenario) {
  return scenario.mpi.nccl && !scenario.machine.model.has(Transport::tcp);
}

void note_replaced_preset(Scenario& scenario, const std::function<bool(std::string_view key)>& chosen) {
  if (!scenario.machine.preset.empty() && chosen("machine.loggp.L") && chosen("machine.loggp.G")) {
    scenario.notes.push_back(fmt::format(
        "machine.loggp replaces the latency and the bandwidth of the preset {}", scenario.machine.preset));
  }
}

}  // namespace

void note_idle_keys(Scenario& scenario, const std::function<bool(std::string_view key)>& chosen) {
  const Machine& machine = scenario.machine.model;
  const MpiSettings& mpi = scenario.mpi;
  const auto idle_if = [&](bool condition, std::string_view reason,
                           std::initializer_list<std::string_view> keys) {
    std::vector<std::string_view> idle;
    std::ranges::copy_if(keys, std::back_inserter(idle), [&](auto key) { return condition && chosen(key); });
    if (!idle.empty()) {
      scenario.notes.push_back(fmt::format("{}, so {} {} no effect", reason, fmt::join(idle, " and "),
                                           idle.size() == 1 ? "has" : "have"));
    }
  };
  const auto at_every_site = [&machine](const auto& holds) {
    return std::ranges::all_of(machine.all_sites(), holds);
  };

  note_replaced_preset(scenario, chosen);
  idle_if(mpi.nccl.has_value(), "NCCL runs on the GPUs",
          {"mpi.eager_limit", "mpi.shared_memory_eager_limit", "mpi.nonblocking_eager_limit",
           "mpi.rendezvous", "mpi.progress", "mpi.striping", "mpi.corrections", "mpi.match_time",
           "machine.node.shared_memory", "machine.node.memory_bandwidth", "machine.node.copy",
           "machine.node.reduce", "machine.node.registration"});
  idle_if(has_own_proxy_costs(scenario), "NCCL's proxies have their own costs",
          {"machine.loggp.o", "machine.loggp.O"});
  idle_if(machine.rails == 1, "the machine has one rail", {"machine.topology.rail_optimised"});
  idle_if(true, "links are shared packet by packet", {"machine.chunk"});
  idle_if(machine.engine == EngineKind::simgrid, "the simgrid engine has no queues or shapers",
          {"machine.link.buffer", "machine.link.burst"});
  idle_if(machine.engine == EngineKind::simgrid &&
              at_every_site([](const Site& site) { return site.link.header == Bytes(); }),
          "packets have no header", {"machine.link.mtu"});

  const bool has_packets = machine.engine == EngineKind::packet;
  idle_if(!has_packets, "engine is not packet",
          {"machine.flow_control", "machine.congestion_control", "machine.retransmission",
           "machine.retransmission_timeout", "machine.link.lanes", "machine.link.node_latency",
           "machine.wan.initial_window"});
  idle_if(has_packets && at_every_site([](const Site& site) { return !is_lossless(site.flow_control()); }),
          "a lossy network cannot deadlock", {"machine.link.lanes"});
  idle_if(has_packets && !machine.has(Transport::rdma), "TCP always repeats selectively",
          {"machine.retransmission"});
  idle_if(has_packets && !machine.names_sites() && is_lossless(machine.flow_control()) &&
              !chooses_for_each_packet(machine.routing),
          "no packet is lost or overtaken", {"machine.retransmission", "machine.retransmission_timeout"});

  const bool has_one_switch =
      at_every_site([](const Site& site) { return site.fabric->wiring().switches() == 1; });
  idle_if(has_one_switch && !has_packets, "no route has a second switch", {"machine.switch_latency"});
  idle_if(has_one_switch && machine.routing != Routing::fixed, "one switch leaves no choice of route",
          {"machine.routing"});
  idle_if(machine.ranks() == machine.nodes && scenario.background.empty() && machine.nodes > 1 &&
              at_every_site([](const Site& site) { return site.ranks_per_node == 1; }),
          "no two ranks share a node",
          {"machine.node.shared_memory", "machine.node.sockets", "machine.node.binding", "machine.node.cores",
           "machine.node.socket_link", "mpi.shared_memory_eager_limit"});
  idle_if(at_every_site([](const Site& site) { return site.ranks_per_node > 1 && site.node.sockets == 1; }),
          "a node has one socket",
          {"machine.node.binding", "machine.node.cores", "machine.node.socket_link",
           "machine.node.shared_memory.cross_socket_loggp"});
  idle_if(at_every_site([](const Site& site) { return !site.node.shared_memory && site.ranks_per_node > 1; }),
          "there is no machine.node.shared_memory", {"mpi.shared_memory_eager_limit"});
  idle_if(at_every_site([](const Site& site) { return !site.node.memory_bandwidth; }),
          "there is no machine.node.memory_bandwidth", {"machine.node.cache"});
  idle_if(at_every_site([](const Site& site) {
            return site.node.sockets > 1 && site.ranks_per_node > 1 &&
                   site.ranks_per_socket() == site.ranks_per_node;
          }),
          "a node's ranks are all on one socket", {"machine.node.socket_link"});
  idle_if(at_every_site([](const Site& site) {
            return site.node.cores && *site.node.cores * site.node.sockets < site.ranks_per_node;
          }),
          "a node has more ranks than cores, and each is taken to have its own", {"machine.node.cores"});
  idle_if(machine.node.shared_memory && mpi.site_limits.empty() &&
              machine.node.shared_memory->fragment >= mpi.shared_memory_eager_limit.value_or(mpi.eager_limit),
          "no eager message within a node is longer than a fragment",
          {"machine.node.shared_memory.fragment"});
  idle_if(scenario.machine.topology.dragonfly.rows == 1, "a group has one row",
          {"machine.topology.column_cables"});
  idle_if(machine.nodes == 1 && machine.node.shared_memory, "one node uses no network",
          {"machine.loggp", "machine.link", "machine.transport", "machine.tcp_window", "machine.node.bus",
           "machine.node.registration", "mpi.eager_fragment", "mpi.send_buffer", "mpi.exchanges",
           "mpi.striping", "mpi.fragment", "mpi.rail_rule", "mpi.striping_threshold"});
  idle_if(machine.nodes == 1 && machine.node.shared_memory && mpi.shared_memory_eager_limit,
          "one node uses only mpi.shared_memory_eager_limit", {"mpi.eager_limit"});

  idle_if(!splits_messages(mpi.striping), "mpi.striping splits no message", {"mpi.rail_rule"});
  idle_if(mpi.progress == ProgressKind::offload && mpi.uses_rdma(machine) &&
              machine.ranks() == machine.nodes && machine.site_count() == 1,
          "the NICs see every message at once", {"mpi.poll_on_post"});
  idle_if(machine.rails == 1, "the machine has one rail", {"mpi.striping_threshold"});
  idle_if(!machine.has(Transport::rdma), "TCP's sockets hold a window", {"mpi.send_buffer"});
  idle_if(!machine.has(Transport::tcp), "no cluster uses TCP", {"mpi.exchanges"});
  idle_if(machine.has(Transport::tcp) && machine.ranks() == 2, "two ranks stay in step", {"mpi.exchanges"});
  idle_if(machine.ranks() > 1 && machine.ranks() == machine.site_count(), "every message crosses sites",
          {"mpi.eager_limit", "mpi.send_buffer"});
  idle_if(mpi.nonblocking_eager_limit >=
                  std::max(mpi.eager_limit, mpi.shared_memory_eager_limit.value_or(Bytes())) &&
              mpi.site_limits.empty(),
          "no eager message is that long", {"mpi.nonblocking_eager_limit"});
  idle_if(mpi.eager_fragment >= mpi.eager_limit && mpi.site_limits.empty() && !machine.names_sites(),
          "no eager message is longer than a fragment", {"mpi.eager_fragment"});
}

}  // namespace hopcast
