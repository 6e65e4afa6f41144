#include "scenarios/traces/chakra_order.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "sim/units/error.hpp"

namespace hopcast {

std::vector<std::uint32_t> ChakraGraph::predecessor_counts() const {
  std::vector<std::uint32_t> counts(nodes.size());
  for (const std::uint32_t node : successors) {
    ++counts[node];
  }
  return counts;
}

void ChakraOrder::add_dependency(std::uint64_t id, Source source) {
  // Converters list a node's parent both ways, and may name the node itself as that.
  const auto own = dependencies_.end() - std::min<std::uint32_t>(counts_.back(), 4);
  if (source != Source::data &&
      (id == ids_.back() || std::find(own, dependencies_.end(), id) != dependencies_.end())) {
    return;
  }
  if (dependencies_.size() == std::numeric_limits<std::uint32_t>::max()) {
    throw InputError("the dependencies are past the limit of 2^32");
  }
  dependencies_.push_back(id);
  sources_.push_back(source);
  ++counts_.back();
}

void ChakraOrder::resolve_ids(ChakraGraph& graph) {
  std::vector<std::uint32_t> by_id(ids_.size());
  std::iota(by_id.begin(), by_id.end(), 0);
  const auto id_of = [this](std::uint32_t node) { return ids_[node]; };
  if (!std::ranges::is_sorted(by_id, {}, id_of)) {
    std::ranges::sort(by_id, {}, id_of);
  }
  if (const auto twice = std::ranges::adjacent_find(by_id, {}, id_of); twice != by_id.end()) {
    throw InputError(fmt::format("two nodes have the id {}", id_of(*twice)));
  }
  for (std::size_t index = 0; std::uint64_t& dependency : dependencies_) {
    const auto found = std::ranges::lower_bound(by_id, dependency, {}, id_of);
    dependency = found != by_id.end() && id_of(*found) == dependency ? *found : absent;
    if (const Source source = sources_[index++]; dependency == absent) {
      graph.notes.insert(
          source == Source::data
              ? "some data_deps name no node, and are ignored; a trace that is cut short has such"
              : "some ctrl_deps name no node, and are ignored");
    }
  }
}

void ChakraOrder::for_each_edge(Source last, const auto& visit) const {
  auto dependency = dependencies_.begin();
  auto source = sources_.begin();
  for (std::uint32_t index = 0; const std::uint32_t all : counts_) {
    for (std::uint32_t count = 0; count < all; ++count, ++dependency, ++source) {
      if (*dependency != absent && *source <= last) {
        visit(static_cast<std::uint32_t>(*dependency), index);
      }
    }
    ++index;
  }
}

std::vector<std::uint32_t> ChakraOrder::link(ChakraGraph& graph, Source last) const {
  std::ranges::for_each(graph.nodes, [](ChakraGraph::Node& node) { node.successors_end = 0; });
  for_each_edge(last,
                [&graph](std::uint32_t from, std::uint32_t /*to*/) { ++graph.nodes[from].successors_end; });
  std::uint32_t total = 0;
  for (ChakraGraph::Node& node : graph.nodes) {
    node.successors_end = std::exchange(total, total + node.successors_end);
  }
  graph.successors.resize(total);
  for_each_edge(last, [&graph](std::uint32_t from, std::uint32_t to) {
    graph.successors[graph.nodes[from].successors_end++] = to;
  });

  std::vector<std::uint32_t> waiting = graph.predecessor_counts();
  std::vector<std::uint32_t> ready;
  for (std::uint32_t node = 0; node < waiting.size(); ++node) {
    if (waiting[node] == 0) {
      ready.push_back(node);
    }
  }
  while (!ready.empty()) {
    const std::uint32_t node = ready.back();
    ready.pop_back();
    std::ranges::copy_if(graph.successors_of(node), std::back_inserter(ready),
                         [&waiting](std::uint32_t next) { return --waiting[next] == 0; });
  }
  return waiting;
}

/// Each node that still waits does so for another such, so following those leads into a cycle.
void ChakraOrder::refuse_cycle(const std::vector<std::uint32_t>& waiting) const {
  std::vector<std::uint32_t> waits_for(waiting.size());
  std::uint32_t node = 0;
  for_each_edge(Source::data, [&](std::uint32_t from, std::uint32_t to) {
    if (waiting[from] > 0) {
      waits_for[node = to] = from;
    }
  });
  for (std::size_t step = 0; step < waiting.size(); ++step) {
    node = waits_for[node];
  }
  constexpr std::size_t most_shown = 8;
  std::vector<std::uint64_t> ids{ids_[node]};
  for (std::uint32_t next = waits_for[node]; next != node && ids.size() <= most_shown;
       next = waits_for[next]) {
    ids.push_back(ids_[next]);
  }
  throw InputError(fmt::format("its data_deps have a cycle: node {} waits for {}",
                               fmt::join(ids, " waits for "),
                               ids.size() > most_shown ? "more" : std::to_string(ids.front())));
}

void ChakraOrder::connect(ChakraGraph& graph) {
  resolve_ids(graph);
  for (const Source last : {Source::control, Source::stream, Source::data}) {
    const std::vector<std::uint32_t> waiting = link(graph, last);
    if (std::ranges::all_of(waiting, [](std::uint32_t count) { return count == 0; })) {
      return;
    }
    if (last == Source::data) {
      refuse_cycle(waiting);
    }
    graph.notes.insert(
        last == Source::control
            ? "its dependencies would have a cycle, so its ctrl_deps are ignored"
            : "its nodes are not in an order in which they can run, so each stream and group takes "
              "them as they become ready");
  }
}

}  // namespace hopcast
