#include "scenarios/machine/assembly.hpp"

#include "scenarios/format/limits.hpp"
#include "scenarios/machine/cluster_builder.hpp"
#include "scenarios/machine/sites.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

void settle_rails(MachineSettings& machine, const Demand& demand, int adapters) {
  Machine& model = machine.model;
  const auto speeds = static_cast<int>(model.rail_speeds.size());
  machine.rails = model.rails =
      machine.rails.value_or(speeds > 0 ? speeds : std::max(demand.rails, std::min(adapters, most_rails)));
  if (speeds > 0 && speeds != model.rails) {
    throw InputError(fmt::format("machine.rail_speeds has {}, but there are {}", counted(speeds, "value"),
                                 counted(model.rails, "rail")));
  }
  if (demand.rails > model.rails) {
    throw InputError(
        fmt::format("the trace sends on nic {}, but the machine has {}; raise machine.rails or leave it out",
                    demand.rails - 1, counted(model.rails, "rail")));
  }
}

void check_no_added_nodes(const Demand& demand) {
  if (demand.added_nodes > 0) {
    throw InputError(R"(background: on a machine of sites, name a job's "hosts" in place of adding "nodes")");
  }
}

/// Assembles a single cluster, a number of identical sites, or the sites of a topology file.
void assemble_alike(MachineSettings& machine, const Demand& demand, FileCache& files, Notes& notes) {
  Machine& model = machine.model;
  const int sites = machine.site_count.value_or(1);
  const ClusterBuilder builder("machine", machine, model, files);
  if (!machine.nodes) {
    const std::optional<double> all = builder.capacity();
    int nodes =
        all ? static_cast<int>(std::clamp((*all - demand.added_nodes) * sites, 1.0, 1e9)) : model.nodes;
    if (demand.ranks && (machine.hosts.empty() || !all)) {
      nodes = (*demand.ranks - 1) / model.ranks_per_node + 1;
    }
    machine.nodes = ((nodes - 1) / sites + 1) * sites;
  }
  if (*machine.nodes % sites != 0) {
    throw InputError(
        fmt::format("machine.sites: {} sites do not divide {} evenly; list them, each with its nodes", sites,
                    counted(*machine.nodes, "node")));
  }
  const int nodes = *machine.nodes + demand.added_nodes;
  check_count("ranks", std::int64_t{*machine.nodes} * model.ranks_per_node, most_ranks);
  settle_rails(machine, demand, builder.adapters());
  check_count("NICs", std::int64_t{nodes} * model.rails, most_devices);
  const Inventory* file = builder.inventory();
  if (machine.has_sites() || file == nullptr || file->sites.empty()) {
    builder.build(nodes / sites, model.rails, notes);
    return;
  }
  check_count("sites", std::ssize(file->sites), most_sites);
  check_no_added_nodes(demand);
  build_drawn_sites(machine, *file, notes);
}

/// Sites that give no nodes share what the others leave, or else fill their topologies.
void settle_nodes(MachineSettings& machine, std::span<const ClusterBuilder> builders) {
  const auto open = static_cast<int>(
      std::ranges::count_if(machine.sites, [](const SiteSettings& site) { return !site.nodes; }));
  std::int64_t left = machine.nodes.value_or(0);
  for (const SiteSettings& site : machine.sites) {
    left -= site.nodes.value_or(0);
  }
  if (machine.nodes && (open == 0 ? left != 0 : left < open || left % open != 0)) {
    throw InputError(
        fmt::format("machine.nodes is {} and the sites give {}{}", *machine.nodes, *machine.nodes - left,
                    open == 0 ? "; leave it out"
                              : fmt::format(", so the {} without nodes cannot share the rest evenly", open)));
  }
  std::int64_t nodes = 0;
  std::int64_t ranks = 0;
  for (std::size_t index = 0; index < builders.size(); ++index) {
    SiteSettings& site = machine.sites[index];
    const std::optional<double> all = builders[index].capacity();
    if (!site.nodes && !machine.nodes && !all) {
      throw InputError(
          fmt::format(R"(machine.sites[{}]: give its "nodes", or machine.nodes for all)", index));
    }
    if (!site.nodes) {
      site.nodes =
          machine.nodes ? static_cast<int>(left / std::max(open, 1)) : static_cast<int>(std::min(*all, 1e9));
    }
    nodes += *site.nodes;
    ranks += std::int64_t{*site.nodes} * site.model.ranks_per_node;
  }
  check_count("ranks", ranks, most_ranks);
  machine.nodes = static_cast<int>(nodes);
}

void assemble_listed(MachineSettings& machine, const Demand& demand, FileCache& files, Notes& notes) {
  std::vector<ClusterBuilder> builders;
  builders.reserve(machine.sites.size());
  int adapters = most_rails;
  for (SiteSettings& site : machine.sites) {
    builders.emplace_back(fmt::format("machine.sites[{}]", builders.size()), site, site.model, files);
    adapters = std::min(adapters, builders.back().adapters());
  }
  settle_nodes(machine, builders);
  settle_rails(machine, demand, adapters);
  check_count("NICs", std::int64_t{*machine.nodes} * machine.model.rails, most_devices);
  for (std::size_t index = 0; index < builders.size(); ++index) {
    Notes own;
    builders[index].build(*machine.sites[index].nodes, machine.model.rails, own);
    for (const std::string& note : own) {
      notes.push_back(fmt::format("machine.sites[{}]: {}", index, note));
    }
  }
}

}  // namespace

void check_count(std::string_view what, std::int64_t count, std::int64_t limit) {
  if (count > limit) {
    throw InputError(fmt::format("machine: {} {} are past the limit of {}", count, what, limit));
  }
}

Rate usual_rate(const Cluster& cluster) {
  return cluster.link.rate.value_or(cluster.loggp.ranges.back().gap_per_byte.value_or(Rate()));
}

std::vector<std::string> assemble(MachineSettings& machine, const Demand& demand, FileCache& files) {
  if (machine.has_sites()) {
    check_no_added_nodes(demand);
  }
  if (machine.has_sites() && !machine.faults.empty()) {
    throw InputError("machine.faults: list the sites, and give each its own faults");
  }
  Notes notes;
  machine.sites.empty() ? assemble_alike(machine, demand, files, notes)
                        : assemble_listed(machine, demand, files, notes);
  join_sites(machine, notes);
  double cables = 0;
  for (const Site& site : machine.model.all_sites()) {
    cables += site.fabric->cables();
  }
  in_context("machine.sites", [cables] { return checked_cables(cables); });
  return notes;
}

}  // namespace hopcast
