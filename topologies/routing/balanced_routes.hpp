#pragma once

#include "topologies/routing/switch_graph.hpp"

namespace hopcast {

/// Forwarding tables as a subnet manager fills them. For each adapter in turn, every switch takes the port
/// that has the fewest routes so far, among those on a shortest path.
class BalancedRoutes {
 public:
  /// Throws InputError if the tables would be too large.
  BalancedRoutes(const SwitchGraph& graph, CableId cables);

  /// Appends the links between the switches of two adapters that reach each other.
  void path(CableId source, CableId destination, Route& route) const;

 private:
  void fill(int goal, std::span<const CableId> destinations, std::vector<std::int64_t>& routes);
  std::size_t entry(int at, CableId destination) const {
    return std::size_t{destination} * graph_.switches() + at;
  }

  const SwitchGraph& graph_;
  std::vector<std::int64_t> adapters_at_;
  std::vector<std::uint32_t> ports_;
};

}  // namespace hopcast
