#include "models/machine/machine.hpp"

#include <fmt/format.h>

namespace hopcast {

int Cluster::ranks_per_socket() const {
  return node.binding == Binding::one_socket ? ranks_per_node : (ranks_per_node - 1) / node.sockets + 1;
}

int Machine::socket_of(RankId rank) const {
  const Cluster& own = cluster_of(rank);
  const int slot = slot_of(rank) % own.ranks_per_node;
  return own.node.binding == Binding::cyclic ? slot % own.node.sockets : slot / own.ranks_per_socket();
}

std::string Machine::node_name(int index) const {
  if (sites.empty()) {
    return fabric->wiring().node_name(index);
  }
  const Site& site = sites[site_of_node(index)];
  return fmt::format("{}/{}", site.name, site.fabric->wiring().node_name(index - site.first_node));
}

int Machine::site_of_node(int index) const {
  return sites.empty() ? 0
                       : static_cast<int>(std::ranges::upper_bound(sites, index, {}, &Site::first_node) -
                                          sites.begin()) -
                             1;
}

bool Machine::has(Transport kind) const {
  return sites.empty() ? transport == kind : std::ranges::count(sites, kind, &Site::transport) > 0;
}

}  // namespace hopcast
