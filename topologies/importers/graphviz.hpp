#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace hopcast {

/// A graph as Graphviz reads it, with its vertices and edges in the order written.
struct DotGraph {
  /// The attributes that are set on an object, with their names in lower case.
  using Attributes = std::map<std::string, std::string>;

  /// The attributes that say something of a cable.
  static constexpr std::array edge_keys{"rate", "bandwidth", "latency", "cables", "down"};

  struct Vertex {
    std::string name;
    Attributes attributes;
  };
  struct Edge {
    int tail;
    int head;
    Attributes attributes;
  };

  bool directed;
  std::vector<Vertex> vertices;
  std::vector<Edge> edges;
};

/// Text before and after the graph is skipped, with a note. Throws InputError.
DotGraph parse_dot(std::string_view text, std::vector<std::string>& notes);

}  // namespace hopcast
