#pragma once

#include <map>
#include <memory>

#include "topologies/shapes/wiring.hpp"

namespace hopcast {

struct Inventory;

/// One of the sites of a drawing. Its names have no site before them.
struct ListedSite {
  std::string name;
  std::shared_ptr<const Inventory> fabric;
  /// The name of the node on whose switch the uplink is.
  std::string gateway;
  std::optional<Rate> uplink;
};

/// One direction of a wide-area link.
struct WideConnection {
  std::optional<Time> latency;
  std::optional<Rate> bandwidth;
  std::optional<Bytes> window;
  friend bool operator==(const WideConnection&, const WideConnection&) = default;
};
/// The key is the indices of two sites: from and to.
using WideConnections = std::map<std::pair<int, int>, WideConnection>;

/// A fabric as a file lists it.
struct Inventory {
  std::vector<std::string> nodes;
  std::vector<std::string> switches;
  /// The cables may come in any order, but each node's must be in the order of its rails.
  std::vector<Cable> cables;
  /// The switch of each SHARP aggregation node.
  std::vector<int> aggregation_nodes;
  /// False if the file says which switches are joined, but not by how many cables.
  bool counts_cables = true;
  /// Notes for the user on what the file left open.
  std::vector<std::string> notes;
  /// Empty unless the file has sites. The lists above then hold the parts of all, and no wide-area link.
  std::vector<ListedSite> sites;
  WideConnections wide_area;

  /// The commonest number of cables at a node.
  int usual_adapters() const;
};

/// Each cable between two switches stands for `parallel` of them. Throws InputError if a node has no cable.
std::shared_ptr<const Wiring> make_listed_wiring(const Inventory& inventory, int parallel = 1);

}  // namespace hopcast
