#pragma once

#include <memory>
#include <span>

#include "topologies/shapes/wiring.hpp"

namespace hopcast {

/// The switches of a wiring and the cables that work, as a graph.
class SwitchGraph {
 public:
  static constexpr int unreachable = -1;

  /// A link that leaves a switch.
  struct Port {
    LinkId link;
    int peer;
  };

  SwitchGraph(const Wiring& wiring, const std::function<bool(CableId)>& works);
  SwitchGraph(const SwitchGraph&) = delete;
  SwitchGraph& operator=(const SwitchGraph&) = delete;
  ~SwitchGraph();

  int switches() const { return static_cast<int>(part_.size()); }
  /// The number of groups of switches that reach each other.
  int parts() const { return parts_; }
  /// The ports of a switch, in the order of their cables' ids.
  std::span<const Port> ports(int index) const;
  /// The switch at the end of each of the nodes' cables, or `unreachable` if that is down.
  const std::vector<int>& attachments() const { return attachments_; }
  /// Two adapters reach each other if they are in the same part, and that is not `unreachable`.
  int part_of(CableId adapter) const {
    return attachments_[adapter] == unreachable ? unreachable : part_[attachments_[adapter]];
  }
  /// The distance in cables from every switch to switch `index`.
  std::vector<int> distances_to(int index) const;

 private:
  struct Graph;

  std::unique_ptr<Graph> graph_;
  std::vector<int> attachments_;
  std::vector<int> part_;
  int parts_ = 0;
};

}  // namespace hopcast
