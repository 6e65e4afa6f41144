#include "scenarios/machine/placement.hpp"

#include <map>
#include <numeric>
#include <set>

#include "scenarios/format/limits.hpp"
#include "scenarios/machine/assembly.hpp"
#include "scenarios/machine/sites.hpp"
#include "sim/units/text.hpp"
#include "topologies/importers/host_list.hpp"

namespace hopcast {
namespace {

using Nodes = std::vector<int>;

Nodes first_nodes(int count) {
  Nodes nodes(count);
  std::iota(nodes.begin(), nodes.end(), 0);
  return nodes;
}

/// Those of the timed job, and then those added for others.
Nodes usual_nodes(const MachineSettings& machine, int added) {
  Nodes nodes;
  for (int site = 0; site < machine.model.site_count(); ++site) {
    for (int node = 0; node < machine.nodes_at(site) + added; ++node) {
      nodes.push_back(machine.model.first_node(site) + node);
    }
  }
  return nodes;
}

Nodes named_nodes(const Machine& machine, const std::vector<std::string>& hosts) {
  std::map<int, Directory> directories;
  Nodes nodes;
  for (const std::string& name : expand_host_list(fmt::to_string(fmt::join(hosts, ",")))) {
    const std::size_t slash = machine.names_sites() ? name.find('/') : std::string::npos;
    if (machine.names_sites() && slash == std::string::npos) {
      throw InputError(fmt::format("{} names no site, as {} does", quote(name), quote(machine.node_name(0))));
    }
    const int site = slash == std::string::npos ? 0 : find_site(machine, name.substr(0, slash));
    const Directory& directory =
        directories.try_emplace(site, machine.cluster(site).fabric->wiring()).first->second;
    const Directory::Entry entry = directory.find(name.substr(slash + 1));
    if (!entry.is_node) {
      throw InputError(fmt::format("{} is a switch", quote(name)));
    }
    nodes.push_back(machine.first_node(site) + entry.index);
  }
  return nodes;
}

/// Nodes at several sites must also reach their gateways.
void check_connected(const Machine& machine, const Nodes& nodes) {
  std::map<int, Nodes> by_site;
  for (const int node : nodes) {
    const int site = machine.site_of_node(node);
    by_site[site].push_back(node - machine.first_node(site));
  }
  for (auto& [index, own] : by_site) {
    const Site& site = machine.cluster(index);
    if (by_site.size() > 1) {
      own.push_back(site.gateway);
    }
    in_context(site.name, [&site, used = std::span(own)] { site.fabric->check_connected(used); });
  }
}

int ranks_on(const Machine& machine, int node) {
  return machine.cluster(machine.site_of_node(node)).ranks_per_node;
}

Nodes shuffled(const Nodes& items, std::int64_t seed) {
  Nodes result = RandomStream(seed, "placement").permutation(static_cast<int>(items.size()));
  std::ranges::transform(result, result.begin(), [&](int index) { return items[index]; });
  return result;
}

/// Takes `count` of `nodes` out at random. An even spread would give each job its own uplinks under static
/// routing.
Nodes take_some(Nodes& nodes, int count, std::int64_t seed) {
  const std::vector<int> lots =
      RandomStream(seed, "background nodes").permutation(count > 0 ? static_cast<int>(nodes.size()) : 0);
  Nodes taken;
  Nodes left;
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    (count > 0 && lots[index] < count ? taken : left).push_back(nodes[index]);
  }
  nodes = std::move(left);
  return taken;
}

/// The node of each rank. Without `per_node`, each node takes as many as its site says.
Nodes distribute(const Machine& machine, const Nodes& nodes, Placement placement,
                 std::optional<int> per_node = {}) {
  const auto room = [&](int node) { return per_node ? *per_node : ranks_on(machine, node); };
  const std::int64_t ranks =
      std::transform_reduce(nodes.begin(), nodes.end(), std::int64_t{0}, std::plus(), room);
  check_count("ranks", ranks, most_ranks);
  Nodes order = placement == Placement::random_nodes ? shuffled(nodes, machine.seed) : nodes;
  Nodes homes;
  homes.reserve(ranks);
  if (placement == Placement::cyclic) {
    for (int turn = 1; !order.empty(); ++turn) {
      homes.insert(homes.end(), order.begin(), order.end());
      std::erase_if(order, [&](int node) { return room(node) == turn; });
    }
  }
  for (const int node : order) {
    homes.insert(homes.end(), room(node), node);
  }
  return placement == Placement::random ? shuffled(homes, machine.seed) : homes;
}

/// A list in which a name comes twice has an entry for each rank, as in an MPI machine file.
Nodes listed_homes(const MachineSettings& machine, const Nodes& listed) {
  const Machine& model = machine.model;
  const std::multiset<int> all(listed.begin(), listed.end());
  const std::set<int> distinct(listed.begin(), listed.end());
  if (std::ssize(distinct) > *machine.nodes) {
    throw InputError(
        fmt::format("it names {} nodes, but machine.nodes is {}", distinct.size(), *machine.nodes));
  }
  if (distinct.size() == listed.size()) {
    return distribute(model, listed, machine.placement);
  }
  for (const int node : distinct) {
    if (std::cmp_greater(all.count(node), ranks_on(model, node))) {
      throw InputError(fmt::format("{} is named {} times, but machine.ranks_per_node is {}",
                                   quote(model.node_name(node)), all.count(node), ranks_on(model, node)));
    }
  }
  if (machine.placement != Placement::block) {
    throw InputError("a list with repeats places each rank itself, so it takes no machine.placement");
  }
  return listed;
}

int added_nodes(std::span<const JobAllocation> tenants) {
  return std::accumulate(tenants.begin(), tenants.end(), 0,
                         [](int sum, const JobAllocation& tenant) { return sum + tenant.nodes.value_or(0); });
}

}  // namespace

std::vector<int> place_ranks(MachineSettings& machine, std::optional<int> ranks,
                             std::span<const JobAllocation> tenants) {
  Machine& model = machine.model;
  Nodes own;
  Nodes spare;
  Nodes homes;
  if (machine.hosts.empty()) {
    own = usual_nodes(machine, added_nodes(tenants));
    spare = take_some(own, added_nodes(tenants), model.seed);
    homes = distribute(model, own, machine.placement);
  } else {
    const Nodes listed = in_context("machine.hosts", [&] { return named_nodes(model, machine.hosts); });
    homes = in_context("machine.hosts", [&] { return listed_homes(machine, listed); });
    const std::set<int> distinct(listed.begin(), listed.end());
    own.assign(distinct.begin(), distinct.end());
    std::ranges::set_difference(first_nodes(model.nodes), own, std::back_inserter(spare));
  }
  if (ranks.value_or(0) > std::ssize(homes)) {
    throw InputError(
        fmt::format("the trace has {} ranks, but the machine holds {}; raise machine.nodes or leave it out",
                    *ranks, homes.size()));
  }
  const bool arithmetic = machine.hosts.empty() && tenants.empty() && machine.placement == Placement::block &&
                          model.nodes == *machine.nodes && machine.sites.empty();
  homes.resize(ranks ? *ranks : homes.size());
  check_connected(model, homes);

  std::vector<int> counts{static_cast<int>(homes.size())};
  for (const JobAllocation& tenant : tenants) {
    in_context(fmt::format("background[{}]", counts.size() - 1), [&] {
      const Nodes named = tenant.hosts.empty() ? own : named_nodes(model, tenant.hosts);
      const Nodes nodes = tenant.nodes ? take_some(spare, *tenant.nodes, model.seed) : named;
      check_connected(model, nodes);
      std::ranges::copy(distribute(model, nodes, Placement::block, tenant.ranks_per_node),
                        std::back_inserter(homes));
      counts.push_back(static_cast<int>(nodes.size()) * tenant.ranks_per_node);
      check_count("ranks", std::ssize(homes), most_ranks);
    });
  }
  std::vector<int> filled(arithmetic ? 0 : model.nodes);
  for (std::size_t rank = 0; !arithmetic && rank < homes.size(); ++rank) {
    model.seats.push_back({homes[rank], filled[homes[rank]]++});
  }
  return counts;
}

}  // namespace hopcast
