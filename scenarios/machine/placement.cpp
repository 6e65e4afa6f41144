#include "scenarios/machine/placement.hpp"

#include <fmt/ranges.h>

#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "scenarios/format/limits.hpp"
#include "scenarios/machine/assembly.hpp"
#include "scenarios/machine/sites.hpp"
#include "sim/units/text.hpp"
#include "topologies/importers/host_list.hpp"

namespace hopcast {
namespace {

using Nodes = std::vector<int>;

/// The timed job's nodes, followed by those added for background jobs.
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

/// Removes `count` random nodes. An even spread would give each job its own uplinks under static routing.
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
  Nodes rank_nodes;
  rank_nodes.reserve(ranks);
  if (placement == Placement::cyclic) {
    for (int turn = 1; !order.empty(); ++turn) {
      rank_nodes.insert(rank_nodes.end(), order.begin(), order.end());
      std::erase_if(order, [&](int node) { return room(node) == turn; });
    }
  }
  for (const int node : order) {
    rank_nodes.insert(rank_nodes.end(), room(node), node);
  }
  return placement == Placement::random ? shuffled(rank_nodes, machine.seed) : rank_nodes;
}

/// A list in which a name comes twice has an entry for each rank, as in an MPI machine file.
Nodes listed_rank_nodes(const MachineSettings& machine, const Nodes& listed) {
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

}  // namespace

std::vector<int> place_ranks(MachineSettings& machine, std::optional<int> ranks,
                             std::span<const JobAllocation> background) {
  Machine& model = machine.model;
  Nodes own;
  Nodes spare;
  Nodes rank_nodes;
  if (machine.hosts.empty()) {
    int added = 0;
    for (const JobAllocation& job : background) {
      added += job.nodes.value_or(0);
    }
    own = usual_nodes(machine, added);
    spare = take_some(own, added, model.seed);
    rank_nodes = distribute(model, own, machine.placement);
  } else {
    const Nodes listed = in_context("machine.hosts", [&] { return named_nodes(model, machine.hosts); });
    rank_nodes = in_context("machine.hosts", [&] { return listed_rank_nodes(machine, listed); });
    const std::set<int> distinct(listed.begin(), listed.end());
    own.assign(distinct.begin(), distinct.end());
    std::ranges::set_difference(std::views::iota(0, model.nodes), own, std::back_inserter(spare));
  }
  if (ranks.value_or(0) > std::ssize(rank_nodes)) {
    throw InputError(
        fmt::format("the trace has {} ranks, but the machine holds {}; raise machine.nodes or leave it out",
                    *ranks, rank_nodes.size()));
  }
  const bool arithmetic = machine.hosts.empty() && background.empty() &&
                          machine.placement == Placement::block && model.nodes == *machine.nodes &&
                          machine.sites.empty();
  rank_nodes.resize(ranks ? *ranks : rank_nodes.size());
  check_connected(model, rank_nodes);

  std::vector<int> counts{static_cast<int>(rank_nodes.size())};
  for (const JobAllocation& job : background) {
    in_context(fmt::format("background[{}]", counts.size() - 1), [&] {
      const Nodes named = job.hosts.empty() ? own : named_nodes(model, job.hosts);
      const Nodes nodes = job.nodes ? take_some(spare, *job.nodes, model.seed) : named;
      check_connected(model, nodes);
      std::ranges::copy(distribute(model, nodes, Placement::block, job.ranks_per_node),
                        std::back_inserter(rank_nodes));
      counts.push_back(static_cast<int>(nodes.size()) * job.ranks_per_node);
      check_count("ranks", std::ssize(rank_nodes), most_ranks);
    });
  }
  std::vector<int> filled(arithmetic ? 0 : model.nodes);
  for (std::size_t rank = 0; !arithmetic && rank < rank_nodes.size(); ++rank) {
    model.seats.push_back({rank_nodes[rank], filled[rank_nodes[rank]]++});
  }
  return counts;
}

}  // namespace hopcast
