#include "scenarios/machine/placement.hpp"

#include <numeric>
#include <set>

#include "scenarios/limits.hpp"
#include "scenarios/machine/assembly.hpp"
#include "sim/text.hpp"
#include "topologies/host_list.hpp"

namespace hopcast {
namespace {

using Nodes = std::vector<int>;

Nodes first_nodes(int count) {
  Nodes nodes(count);
  std::iota(nodes.begin(), nodes.end(), 0);
  return nodes;
}

Nodes named_nodes(const Wiring& wiring, const std::vector<std::string>& hosts) {
  const Directory directory(wiring);
  Nodes nodes;
  for (const std::string& name : expand_host_list(fmt::to_string(fmt::join(hosts, ",")))) {
    const Directory::Entry entry = directory.find(name);
    if (!entry.is_node) {
      throw InputError(fmt::format("{} is a switch", quote(name)));
    }
    nodes.push_back(entry.index);
  }
  return nodes;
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

/// The node of each rank.
Nodes distribute(const Nodes& nodes, int per_node, Placement placement, std::int64_t seed) {
  check_count("ranks", std::ssize(nodes) * per_node, most_ranks);
  const Nodes order = placement == Placement::random_nodes ? shuffled(nodes, seed) : nodes;
  Nodes homes(nodes.size() * per_node);
  for (std::size_t rank = 0; rank < homes.size(); ++rank) {
    homes[rank] = order[placement == Placement::cyclic ? rank % nodes.size() : rank / per_node];
  }
  return placement == Placement::random ? shuffled(homes, seed) : homes;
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
    return distribute(listed, model.ranks_per_node, machine.placement, model.seed);
  }
  for (const int node : distinct) {
    if (std::cmp_greater(all.count(node), model.ranks_per_node)) {
      throw InputError(fmt::format("{} is named {} times, but machine.ranks_per_node is {}",
                                   quote(model.fabric->wiring().node_name(node)), all.count(node),
                                   model.ranks_per_node));
    }
  }
  if (machine.placement != Placement::block) {
    throw InputError("a list with repeats places each rank itself, so it takes no machine.placement");
  }
  return listed;
}

int added_nodes(std::span<const Tenancy> tenants) {
  return std::accumulate(tenants.begin(), tenants.end(), 0,
                         [](int sum, const Tenancy& tenant) { return sum + tenant.nodes.value_or(0); });
}

}  // namespace

std::vector<int> place_ranks(MachineSettings& machine, std::optional<int> ranks,
                             std::span<const Tenancy> tenants) {
  Machine& model = machine.model;
  const Wiring& wiring = model.fabric->wiring();
  Nodes own;
  Nodes spare;
  Nodes homes;
  if (machine.hosts.empty()) {
    own = first_nodes(*machine.nodes + added_nodes(tenants));

    spare = take_some(own, added_nodes(tenants), model.seed);
    homes = distribute(own, model.ranks_per_node, machine.placement, model.seed);
  } else {
    const Nodes listed = in_context("machine.hosts", [&] { return named_nodes(wiring, machine.hosts); });
    homes = in_context("machine.hosts", [&] { return listed_homes(machine, listed); });
    const std::set<int> distinct(listed.begin(), listed.end());
    own.assign(distinct.begin(), distinct.end());
    std::ranges::set_difference(first_nodes(wiring.nodes()), own, std::back_inserter(spare));
  }
  if (ranks.value_or(0) > std::ssize(homes)) {
    throw InputError(
        fmt::format("the trace has {} ranks, but the machine holds {}; raise machine.nodes or leave it out",
                    *ranks, homes.size()));
  }
  const bool arithmetic = machine.hosts.empty() && tenants.empty() && machine.placement == Placement::block &&
                          model.nodes == *machine.nodes;
  homes.resize(ranks ? *ranks : homes.size());
  model.fabric->check_connected(homes);

  std::vector<int> counts{static_cast<int>(homes.size())};
  for (const Tenancy& tenant : tenants) {
    in_context(fmt::format("background[{}]", counts.size() - 1), [&] {
      const Nodes named = tenant.hosts.empty() ? own : named_nodes(wiring, tenant.hosts);
      const Nodes nodes = tenant.nodes ? take_some(spare, *tenant.nodes, model.seed) : named;
      model.fabric->check_connected(nodes);
      std::ranges::copy(distribute(nodes, tenant.ranks_per_node, Placement::block, 0),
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
