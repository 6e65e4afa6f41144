#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "models/machine/machine.hpp"
#include "protocols/runtime/settings.hpp"
#include "scenarios/format/parameter.hpp"
#include "topologies/shapes/shapes.hpp"

namespace hopcast {

enum class TopologyType : std::uint8_t {
  single_switch,
  fat_tree,
  dragonfly,
  torus,
  file,
  dragonfly_plus,
  hypercube
};

/// A larger single switch stands in for a fabric that the user has not described.
inline constexpr int most_ports_of_common_switch = 64;

struct TopologySettings {
  TopologyType type = TopologyType::single_switch;
  FatTreeShape fat_tree;
  DragonflyShape dragonfly;
  TorusShape torus;
  std::filesystem::path file;
  std::optional<int> cables;
  DragonflyPlusShape dragonfly_plus;
};

enum class Placement : std::uint8_t { block, cyclic, random, random_nodes };

/// The keys that a machine and each of its sites have, beside those that set their Cluster directly.
struct ClusterSettings {
  std::string preset;
  std::optional<int> nodes;
  TopologySettings topology;
  std::vector<Fault> faults;
  /// Which switches can aggregate: a share of those with nodes, or those named.
  std::optional<double> coverage;
  std::vector<std::string> aggregating_switches;
  std::optional<Rate> uplink;
  std::optional<std::string> gateway;

  /// The number of aggregation nodes in an ibnetdiscover dump; set when the fabric is built.
  int aggregation_nodes = 0;
};

struct SiteSettings : ClusterSettings {
  std::optional<std::string> name;
  Cluster model;
  EagerLimits limits = MpiSettings().limits_at(0);
};

/// One entry of `machine.wan`.
struct WanSettings {
  std::optional<std::string> from;
  std::optional<std::string> to;
  std::optional<Time> latency;
  std::optional<Rate> bandwidth;
  std::optional<Bytes> window;
  std::optional<int> streams;
  std::optional<Bytes> buffer;
  std::optional<Bytes> initial_window;
};

/// The scenario's `machine`. A trace or a topology may decide the counts that it leaves out.
struct MachineSettings : ClusterSettings {
  std::optional<int> rails;
  Placement placement = Placement::block;
  std::vector<std::string> hosts;
  /// The number of identical sites. Sites that differ are listed in `sites` instead.
  std::optional<int> site_count;
  std::vector<SiteSettings> sites;
  std::vector<WanSettings> wan;
  Machine model;

  bool has_sites() const { return site_count || !sites.empty(); }
  /// The job's nodes at a site, once the counts are settled. A fabric from a file may have more.
  int nodes_at(int site) const {
    if (!has_sites() && model.names_sites()) {  // the sites of a topology file, which fill in order
      return std::clamp(*nodes - model.first_node(site), 0, model.cluster(site).nodes);
    }
    return sites.empty() ? *nodes / site_count.value_or(1) : *sites[site].nodes;
  }
};

Parameter declare_machine(MachineSettings& machine);
/// The keys that a machine and a site share, except `nodes`.
Parameters cluster_parameters(ClusterSettings& settings, Cluster& model);
/// Throws InputError if the cluster lacks LogGP values that it needs.
void check_cluster(const Cluster& cluster);
/// Checks the cluster, and gives it a rank for each GPU unless its section has given a count.
void settle_cluster(Cluster& cluster, const Given& given);
/// The keys that only the packet engine reads, other than those of `link`.
Parameters packet_parameters(PacketSettings& packets);
Parameter declare_sites(MachineSettings& machine);
Parameter declare_wan(std::vector<WanSettings>& wan);
Parameter declare_in_network(ClusterSettings& settings, std::optional<InNetwork>& model);
Parameter declare_topology(TopologySettings& topology);
Parameter declare_routing(Routing& routing);
Parameter declare_faults(std::vector<Fault>& faults);
Parameter declare_node(Node& node);
Parameter declare_gpu(std::optional<Gpu>& gpu);
Parameter declare_noise(Noise& noise);
Parameter declare_hosts(std::vector<std::string>& hosts, std::string help);

}  // namespace hopcast
