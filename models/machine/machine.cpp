#include "models/machine/machine.hpp"

namespace hopcast {

int Machine::socket_of(RankId rank) const {
  const Cluster& own = cluster_of(rank);
  const int slot = slot_of(rank) % own.ranks_per_node;
  return own.node.binding == Binding::cyclic ? slot % own.node.sockets : slot / own.ranks_per_socket();
}

std::string Machine::node_name(int index) const {
  const Site& site = cluster(site_of_node(index));
  return site.qualified(site.fabric->wiring().node_name(index - site.first_node));
}

int Machine::site_of_node(int index) const {
  const std::span<const Site> all = all_sites();
  return static_cast<int>(std::ranges::upper_bound(all, index, {}, &Site::first_node) - all.begin()) - 1;
}

bool Machine::has(Transport kind) const {
  return std::ranges::count(all_sites(), kind, &Site::transport) > 0;
}

}  // namespace hopcast
