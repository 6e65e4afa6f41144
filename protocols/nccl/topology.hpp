#pragma once

#include <map>
#include <vector>

#include "models/gpu/gpu_links.hpp"
#include "protocols/collectives/algorithms/trees.hpp"
#include "protocols/nccl/settings.hpp"

namespace hopcast {

/// What NCCL's search finds for an algorithm: so many paths through a node, each with these nominal rates in
/// GB/s within the node and between nodes.
struct NcclGraph {
  int channels = 0;
  double within = 0;
  double between = 0;
};

/// A communicator as NCCL sees it. Its "nodes" are the domains of the GPUs' links, and may span several
/// hosts. Ranks are the communicator's.
class NcclTopology {
 public:
  /// A GPU through whose NIC a channel enters and leaves a node.
  struct Head {
    int local;  ///< Its index among the node's ranks
    int rail;
  };
  struct Node {
    std::vector<int> ranks;
    /// One for each NIC that the ranks own.
    std::vector<Head> heads;
  };
  struct Place {
    int node;
    int local;
  };
  struct Ring {
    std::vector<int> ranks;
    std::vector<int> index_of;
  };

  NcclTopology(const Group& group, const Machine& machine, const GpuLinks& links,
               const NcclSettings& settings);

  const Group& group() const { return group_; }
  const Gpu& gpu() const { return gpu_; }
  int ranks() const { return group_.size(); }
  int node_count() const { return static_cast<int>(nodes_.size()); }
  const Node& node(int index) const { return nodes_[index]; }
  Place place_of(int rank) const { return places_[rank]; }

  NcclGraph graph(NcclAlgorithm algorithm) const;
  /// A ring's or a tree's; several take each path of the graph.
  int channels() const { return channels_; }
  int nvls_channels() const;
  /// The channels over which one send goes: at least, and at most.
  std::pair<int, int> channels_per_peer() const;

  /// Whether a GPU's links have room to relay a NIC's traffic beside a ring's own.
  bool can_relay() const;
  /// How many different orders the channels take through the GPUs.
  int ring_paths() const;
  int chain_paths() const { return node_count() > 1 ? nics_ : ranks(); }
  const Ring& ring(int path) const;
  /// The head of a path in a node. With one node, every GPU is one.
  Head head(int node, int path) const;
  /// The ranks of a node in the order of a path, which starts at its head.
  std::vector<int> chain(int node, int path) const;
  /// A node's neighbours in one of the two binary trees over the nodes.
  Tree node_tree(int node, bool second) const;

  /// The rail by which a path's data reaches the rank from another node.
  int rail_into(int rank, int path) const;
  /// The rail of the rank's own NIC, or of the first if it has several.
  int rail_of(int rank) const;
  /// A rank on the host of `rank` whose own NIC is on that rail.
  std::optional<int> owner_of(int rail, int rank) const;

 private:
  void find_heads(Node& node);
  double capacity_within() const;
  NcclGraph search_rings() const;
  std::span<const double> speeds() const;
  double speed_within(double most) const;

  const Group& group_;
  const Machine& machine_;
  const Gpu& gpu_;
  const NcclSettings& settings_;
  std::vector<Node> nodes_;
  std::vector<Place> places_;
  std::map<std::pair<int, int>, int> owners_;  // by host and rail
  int fewest_local_;
  int nics_;
  double nic_speed_;
  NcclGraph rings_;
  int channels_;
  mutable std::map<int, Ring> known_rings_;
};

}  // namespace hopcast
