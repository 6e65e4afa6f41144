#pragma once

#include "scenarios/format/file_cache.hpp"
#include "scenarios/machine/settings.hpp"
#include "topologies/importers/inventory.hpp"

namespace hopcast {

using Notes = std::vector<std::string>;

/// Builds the fabric of a machine, or of one of its sites. Each method throws InputError.
class ClusterBuilder {
 public:
  /// `key` is the path of the settings in the scenario, for error messages.
  ClusterBuilder(std::string key, ClusterSettings& settings, Cluster& model, FileCache& files);
  /// Builds from `inventory`, which is a part of the topology file.
  ClusterBuilder(std::string key, ClusterSettings& settings, Cluster& model,
                 std::shared_ptr<const Inventory> inventory);

  /// What the topology file lists; null for a regular shape.
  const Inventory* inventory() const { return inventory_.get(); }
  /// The number of nodes in a topology file, or in a shape whose size is given in full.
  std::optional<double> capacity() const;
  /// The most common number of adapters on a node.
  int adapters() const {
    if (inventory_) {
      return inventory_->usual_adapters();
    }
    return model_.node.gpu ? model_.node.gpu->per_node : 1;
  }

  void build(int nodes, int rails, Notes& notes) const;

 private:
  std::vector<bool> aggregating_switches(const Wiring& wiring, Notes& notes) const;

  std::string key_;
  ClusterSettings& settings_;
  Cluster& model_;
  std::shared_ptr<const Inventory> inventory_;
};

}  // namespace hopcast
