#pragma once

#include "scenarios/traces/chakra_graph.hpp"

namespace hopcast {

/// Gathers the order of a graph's nodes as they are read, by their ids. Nodes may name later ones.
class ChakraOrder {
 public:
  /// Where an order comes from. If all together make a cycle, the later kinds are given up.
  enum class Source : std::uint8_t { data, stream, control };

  /// Begins the next node.
  void add_node(std::uint64_t id) {
    ids_.push_back(id);
    counts_.push_back(0);
  }
  /// The latest node waits for another.
  void add_dependency(std::uint64_t id, Source source);

  /// Gives the graph its successors. Throws InputError for a repeated id or a cycle.
  void connect(ChakraGraph& graph);

 private:
  static constexpr std::uint64_t absent = std::numeric_limits<std::uint64_t>::max();

  void resolve_ids(ChakraGraph& graph);
  void for_each_edge(Source last, const auto& visit) const;
  /// Returns how many nodes each still waits for when all that can run have.
  std::vector<std::uint32_t> link(ChakraGraph& graph, Source last) const;
  [[noreturn]] void refuse_cycle(const std::vector<std::uint32_t>& waiting) const;

  // For each node: its id, and the number of its dependencies.
  std::deque<std::uint64_t> ids_;
  std::deque<std::uint32_t> counts_;
  /// Ids at first, and then indices.
  std::deque<std::uint64_t> dependencies_;
  std::deque<Source> sources_;
};

}  // namespace hopcast
