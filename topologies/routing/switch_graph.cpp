#include "topologies/routing/switch_graph.hpp"

#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>

#include <numeric>

namespace hopcast {

namespace {

/// Gives each switch the label of the one from which it was found, plus `step`.
class PassOn : public boost::default_bfs_visitor {
 public:
  explicit PassOn(std::vector<int>& labels, int step = 0) : labels_(&labels), step_(step) {}

  void tree_edge(auto edge, const auto& graph) const {
    (*labels_)[boost::target(edge, graph)] = (*labels_)[boost::source(edge, graph)] + step_;
  }

 private:
  std::vector<int>* labels_;
  int step_;
};

void search(const auto& graph, std::uint32_t root, PassOn visitor,
            std::vector<boost::default_color_type>& colours) {
  boost::queue<std::uint32_t> queue;
  boost::breadth_first_visit(graph, root, queue, visitor, colours.data());
}

}  // namespace

struct SwitchGraph::Graph : boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, Port,
                                                               boost::no_property, std::uint32_t> {
  using compressed_sparse_row_graph::compressed_sparse_row_graph;
};

SwitchGraph::SwitchGraph(const Wiring& wiring, const std::function<bool(CableId)>& works) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> edges;
  std::vector<Port> ports;

  CableId id = 0;
  wiring.for_each_cable([&](const Cable& cable) {
    if (cable.at_node) {
      attachments_.push_back(works(id) ? cable.to : unreachable);
    } else if (works(id)) {
      edges.emplace_back(cable.from, cable.to);
      ports.push_back({forward(id), cable.to});
      edges.emplace_back(cable.to, cable.from);
      ports.push_back({backward(id), cable.from});
    }
    ++id;
  });
  graph_ = std::make_unique<Graph>(boost::edges_are_unsorted_multi_pass, edges.begin(), edges.end(),
                                   ports.begin(), wiring.switches());

  const Graph::compressed_sparse_row_graph& graph = *graph_;
  part_.resize(wiring.switches());
  std::iota(part_.begin(), part_.end(), 0);
  std::vector<boost::default_color_type> colours(part_.size());
  for (std::uint32_t root = 0; root < part_.size(); ++root) {
    if (colours[root] == boost::white_color) {
      search(graph, root, PassOn(part_), colours);
      ++parts_;
    }
  }
}

SwitchGraph::~SwitchGraph() = default;

std::span<const SwitchGraph::Port> SwitchGraph::ports(int index) const {
  // A compressed row's edges, and their properties, lie side by side.
  const Graph::compressed_sparse_row_graph& graph = *graph_;
  const auto [first, end] = boost::out_edges(static_cast<std::uint32_t>(index), graph);
  return first == end ? std::span<const Port>() : std::span(&graph[*first], end - first);
}

std::vector<int> SwitchGraph::distances_to(int index) const {
  const Graph::compressed_sparse_row_graph& graph = *graph_;
  std::vector<int> distances(switches(), unreachable);
  std::vector<boost::default_color_type> colours(switches());
  distances[index] = 0;
  search(graph, index, PassOn(distances, 1), colours);
  return distances;
}

}  // namespace hopcast
