#pragma once

#include "topologies/importers/inventory.hpp"
#include "topologies/shapes/fabric.hpp"

namespace hopcast {

struct DrawnSite {
  std::string name;
  const Fabric* fabric;
  /// The rate of the cables that have none of their own.
  std::optional<Rate> usual_rate;
  int gateway;
  std::optional<Rate> uplink;
};

/// Several sites as one graph in Graphviz's DOT language. The DOT importer reads it back as sites.
std::string draw_sites(std::span<const DrawnSite> sites, const WideConnections& connections);

}  // namespace hopcast
