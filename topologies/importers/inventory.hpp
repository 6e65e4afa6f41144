#pragma once

#include <memory>

#include "topologies/shapes/wiring.hpp"

namespace hopcast {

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

  /// The commonest number of cables at a node.
  int usual_adapters() const;
};

/// Each cable between two switches stands for `parallel` of them. Throws InputError if a node has no cable.
std::shared_ptr<const Wiring> make_listed_wiring(const Inventory& inventory, int parallel = 1);

}  // namespace hopcast
