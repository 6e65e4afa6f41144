#include <cgraph.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <map>
#include <mutex>
#include <set>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "sim/units/units.hpp"
#include "topologies/importers/importers.hpp"

namespace hopcast {
namespace {

using Attributes = std::map<std::string, std::string>;

constexpr std::array edge_keys{"rate", "bandwidth", "latency", "cables", "down"};

struct Vertex {
  std::string name;
  Attributes attributes;
};
struct Edge {
  int tail;
  int head;
  Attributes attributes;
};
struct Drawing {
  bool directed;
  std::vector<Vertex> vertices;
  std::vector<Edge> edges;
};

/// The attributes that are set on an object, with their names in lower case.
Attributes attributes_of(Agraph_t* graph, void* object, int kind) {
  Attributes attributes;
  for (Agsym_t* symbol = agnxtattr(graph, kind, nullptr); symbol != nullptr;
       symbol = agnxtattr(graph, kind, symbol)) {
    if (const std::string value = agxget(object, symbol); !value.empty()) {
      attributes[lower_case(symbol->name)] = value;
    }
  }
  for (const char* name : edge_keys) {
    if (kind != AGEDGE && attributes.contains(name)) {
      throw InputError(fmt::format("{} is set on {}, but only edges have it", name,
                                   kind == AGNODE ? quote(agnameof(object)) : "the graph"));
    }
  }
  return attributes;
}

/// Two groups of nodes make an edge for each pair, so a short file may ask for more than any memory holds.
constexpr std::int64_t most_edges = 1 << 21;

Drawing parse(std::string_view text) {
  // Graphviz's parser and its error handler are global.
  static std::mutex mutex;
  static std::string complaint;
  const std::scoped_lock lock(mutex);
  complaint.clear();
  const agusererrf earlier = agseterrf([](char* message) {  // NOLINT(readability-non-const-parameter)
    complaint += message;
    return 0;
  });
  static std::int64_t edges_made;
  edges_made = 0;
  Agiddisc_t ids = AgIdDisc;
  ids.map = [](void* state, int kind, char* name, IDTYPE* id, int creates) {
    return kind == AGEDGE && creates != 0 && ++edges_made > most_edges
               ? 0
               : AgIdDisc.map(state, kind, name, id, creates);
  };
  Agdisc_t discipline = AgDefaultDisc;
  discipline.id = &ids;
  agreadline(1);
  std::string source(text);
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(fmemopen(source.data(), source.size(), "r"),
                                                             std::fclose);
  const auto read_next = [&] {
    return std::unique_ptr<Agraph_t, int (*)(Agraph_t*)>(file ? agread(file.get(), &discipline) : nullptr,
                                                         agclose);
  };
  const auto graph = read_next();
  while (graph && read_next()) {  // to the end, or the rest would stay in the parser for the next file
    complaint = "Error: the file holds more than one graph";
  }
  agseterrf(earlier);
  if (edges_made > most_edges) {
    throw InputError(fmt::format("the graph has more than the limit of {} edges", most_edges));
  }
  if (!graph || !complaint.empty()) {
    const std::string_view reason = std::string_view(complaint).substr(0, complaint.find('\n'));
    throw InputError(fmt::format("Graphviz cannot read it: {}",
                                 reason.substr(std::min(reason.find(' ') + 1, reason.size()))));
  }

  attributes_of(graph.get(), graph.get(), AGRAPH);
  Drawing drawing{agisdirected(graph.get()) != 0};
  std::map<Agnode_t*, int> indices;
  std::map<std::uint64_t, Agedge_t*> edges;  // in the order written
  for (Agnode_t* node = agfstnode(graph.get()); node != nullptr; node = agnxtnode(graph.get(), node)) {
    indices.emplace(node, static_cast<int>(indices.size()));
    drawing.vertices.push_back({agnameof(node), attributes_of(graph.get(), node, AGNODE)});
    for (Agedge_t* edge = agfstout(graph.get(), node); edge != nullptr; edge = agnxtout(graph.get(), edge)) {
      edges.emplace(std::uint64_t{AGSEQ(edge)}, edge);
    }
  }
  for (const auto& [order, edge] : edges) {
    drawing.edges.push_back(
        {indices[agtail(edge)], indices[aghead(edge)], attributes_of(graph.get(), edge, AGEDGE)});
  }
  return drawing;
}

std::optional<std::string> take(Attributes& attributes, std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (auto entry = attributes.extract(name)) {
      return std::move(entry.mapped());
    }
  }
  return std::nullopt;
}

std::optional<bool> marked_as_host(Vertex& vertex) {
  const std::optional<std::string> type = take(vertex.attributes, {"type", "kind", "role"});
  const std::string word = lower_case(type.value_or(""));
  if (word == "host" || word == "node" || word == "server" || word == "compute") {
    return true;
  }
  if (word == "switch" || word == "router" || word == "leaf" || word == "spine" || word == "core") {
    return false;
  }
  if (type) {
    throw InputError(fmt::format("{} has the type {}, which is neither host nor switch", quote(vertex.name),
                                 quote(*type)));
  }
  return std::nullopt;
}

/// If only one kind is marked, the rest are of the other. Failing that, a host has one neighbour.
std::vector<bool> find_hosts(Drawing& drawing, std::vector<std::string>& notes) {
  std::vector<std::optional<bool>> marks;
  std::ranges::transform(drawing.vertices, std::back_inserter(marks), marked_as_host);
  const bool marks_hosts = std::ranges::count(marks, true) > 0;
  const bool marks_switches = std::ranges::count(marks, false) > 0;
  std::vector<std::set<int>> neighbours(marks.size());
  for (const Edge& edge : drawing.edges) {
    neighbours[edge.tail].insert(edge.head);
    neighbours[edge.head].insert(edge.tail);
  }
  std::vector<bool> hosts(marks.size());
  for (std::size_t index = 0; index < marks.size(); ++index) {
    hosts[index] =
        marks[index].value_or(marks_hosts != marks_switches ? marks_switches : neighbours[index].size() <= 1);
  }
  if (marks_hosts == marks_switches && !std::ranges::all_of(marks, &std::optional<bool>::has_value)) {
    notes.emplace_back(
        "a vertex without type=host or type=switch is taken for a host if it has one neighbour");
  }
  if (!marks.empty() && std::ranges::count(hosts, true) == 0) {
    throw InputError("no vertex is a host; mark the hosts with type=host");
  }
  return hosts;
}

/// In a directed graph, an edge that answers an earlier one is the same cable's other direction.
void drop_reverse_edges(Drawing& drawing) {
  std::multimap<std::pair<int, int>, Attributes> unpaired;
  std::erase_if(drawing.edges, [&](const Edge& edge) {
    const auto earlier = unpaired.find({edge.head, edge.tail});
    if (earlier == unpaired.end()) {
      unpaired.emplace(std::pair(edge.tail, edge.head), edge.attributes);
      return false;
    }
    for (const char* name : edge_keys) {
      if (Attributes own = edge.attributes; own[name] != earlier->second[name]) {
        throw InputError(fmt::format("the two directions between {} and {} differ in {}",
                                     quote(drawing.vertices[edge.tail].name),
                                     quote(drawing.vertices[edge.head].name), name));
      }
    }
    unpaired.erase(earlier);
    return true;
  });
}

/// Graphviz keeps no lines, so a bad value is looked for in the text.
auto parse_attribute(std::string_view text, const std::string& value, const auto& parse) {
  try {
    return parse(value);
  } catch (const InputError& error) {
    const std::size_t quoted = std::min(text.find('"' + value + '"'), text.find('=' + value));
    throw InputError(fmt::format(
        "line {}: {}", 1 + std::ranges::count(text.substr(0, std::min(quoted, text.rfind(value))), '\n'),
        error.what()));
  }
}

void add_cables(std::string_view text, Edge& edge, Cable cable, Inventory& inventory) {
  if (const auto rate = take(edge.attributes, {"rate", "bandwidth"})) {
    cable.rate = parse_attribute(text, *rate, parse_rate);
    if (cable.rate->unlimited()) {
      throw InputError("its rate is zero; mark it down=true, or leave it out");
    }
  }
  cable.latency = parse_attribute(text, take(edge.attributes, {"latency"}).value_or("0"), parse_time);
  cable.down = parse_attribute(text, take(edge.attributes, {"down"}).value_or("false"), parse_flag);
  const std::int64_t count =
      parse_attribute(text, take(edge.attributes, {"cables"}).value_or("1"), parse_count);
  checked_cables(static_cast<double>(inventory.cables.size()) + static_cast<double>(count));
  inventory.cables.insert(inventory.cables.end(), count, cable);
}

void note_unread(const Drawing& drawing, std::vector<std::string>& notes) {
  std::set<std::string> unread;
  for (const Edge& edge : drawing.edges) {
    for (const auto& [name, value] : edge.attributes) {
      unread.insert(name);
    }
  }
  for (const char* drawn : {"color", "style", "penwidth", "dir", "arrowhead", "arrowtail", "fontsize",
                            "fontname", "pos", "headport", "tailport"}) {
    unread.erase(drawn);
  }
  if (!unread.empty()) {
    notes.push_back(fmt::format("an edge's rate, latency, cables and down are read, but not its {}",
                                quote(fmt::to_string(fmt::join(unread, ", ")))));
  }
}

}  // namespace

Inventory read_dot(std::string_view text) {
  Drawing drawing = parse(text);
  if (drawing.directed) {
    drop_reverse_edges(drawing);
  }
  Inventory inventory;
  const std::vector<bool> hosts = find_hosts(drawing, inventory.notes);
  std::vector<int> indices;
  for (const Vertex& vertex : drawing.vertices) {
    std::vector<std::string>& names = hosts[indices.size()] ? inventory.nodes : inventory.switches;
    indices.push_back(static_cast<int>(names.size()));
    names.push_back(vertex.name);
  }
  for (Edge& edge : drawing.edges) {
    const int from = hosts[edge.head] ? edge.head : edge.tail;
    const int to = hosts[edge.head] ? edge.tail : edge.head;
    in_context(
        fmt::format("the edge from {} to {}", quote(drawing.vertices[from].name),
                    quote(drawing.vertices[to].name)),
        [&] {
          if (hosts[to] || from == to) {
            throw InputError(
                "a cable joins a switch to a host or to another switch; mark switches with type=switch");
          }
          add_cables(text, edge, {indices[from], indices[to], hosts[from]}, inventory);
        });
  }
  note_unread(drawing, inventory.notes);
  return inventory;
}

}  // namespace hopcast
