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
  struct Tables;
  class Filler;

  const SwitchGraph& graph_;
  std::shared_ptr<const Tables> tables_;
};

}  // namespace hopcast
