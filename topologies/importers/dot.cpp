// What the vertices and edges of a graph mean as a fabric.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "sim/units/units.hpp"
#include "topologies/importers/graphviz.hpp"
#include "topologies/importers/importers.hpp"

namespace hopcast {
namespace {

using Attributes = DotGraph::Attributes;
using Vertex = DotGraph::Vertex;
using Edge = DotGraph::Edge;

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
std::vector<bool> find_hosts(DotGraph& drawing, std::vector<std::string>& notes) {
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
void drop_reverse_edges(DotGraph& drawing) {
  std::multimap<std::pair<int, int>, Attributes> unpaired;
  std::erase_if(drawing.edges, [&](const Edge& edge) {
    const auto earlier = unpaired.find({edge.head, edge.tail});
    if (earlier == unpaired.end()) {
      unpaired.emplace(std::pair(edge.tail, edge.head), edge.attributes);
      return false;
    }
    for (const char* name : DotGraph::edge_keys) {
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

void note_unread(const std::vector<Edge>& edges, std::string_view read, std::vector<std::string>& notes) {
  std::set<std::string> unread;
  for (const Edge& edge : edges) {
    for (const auto& [name, value] : edge.attributes) {
      unread.insert(name);
    }
  }
  for (const char* drawn : {"color", "style", "penwidth", "dir", "arrowhead", "arrowtail", "fontsize",
                            "fontname", "pos", "headport", "tailport"}) {
    unread.erase(drawn);
  }
  if (!unread.empty()) {
    notes.push_back(
        fmt::format("{} are read, but not its {}", read, quote(fmt::to_string(fmt::join(unread, ", ")))));
  }
}

Inventory read_cluster(std::string_view text, DotGraph& drawing) {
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
  note_unread(drawing.edges, "an edge's rate, latency, cables and down", inventory.notes);
  return inventory;
}

bool is_site(const Vertex& vertex) {
  const auto type = vertex.attributes.find("type");
  return type != vertex.attributes.end() && lower_case(type->second) == "site";
}

/// Divides a graph into sites. A vertex with type=site stands for the place where a site meets the wide area,
/// and each other vertex is named SITE/NAME.
class SitesReader {
 public:
  SitesReader(std::string_view text, DotGraph& whole) : text_(text), whole_(whole) {}

  Inventory read() {
    divide_vertices();
    std::vector<Edge> outer;
    for (Edge& edge : whole_.edges) {
      const Place tail = places_[edge.tail];
      const Place head = places_[edge.head];
      if (tail.site == head.site && tail.vertex && head.vertex) {
        parts_[tail.site].edges.push_back({*tail.vertex, *head.vertex, std::move(edge.attributes)});
        continue;
      }
      in_context(fmt::format("the edge from {} to {}", quote(whole_.vertices[edge.tail].name),
                             quote(whole_.vertices[edge.head].name)),
                 [&] { add_outer_edge(tail, head, edge.attributes); });
      outer.push_back(std::move(edge));
    }
    for (const auto& [ends, connection] : WideConnections(all_.wide_area)) {
      all_.wide_area.emplace(std::pair(ends.second, ends.first), connection);
    }
    note_unread(outer, "an uplink's rate and a wide-area link's rate, latency and window", all_.notes);
    for (std::size_t index = 0; index < parts_.size(); ++index) {
      ListedSite& site = all_.sites[index];
      in_context("the site " + quote(site.name),
                 [&] { add_fabric(site, read_cluster(text_, parts_[index])); });
    }
    return std::move(all_);
  }

 private:
  struct Place {
    int site;
    /// The index within the site; none for the site's own vertex.
    std::optional<int> vertex;
  };

  void divide_vertices() {
    std::map<std::string, int> indices;
    for (const Vertex& vertex : whole_.vertices) {
      if (is_site(vertex)) {
        indices.emplace(vertex.name, static_cast<int>(parts_.size()));
        parts_.push_back({whole_.directed});
        all_.sites.push_back({vertex.name});
      }
    }
    for (const Vertex& vertex : whole_.vertices) {
      const std::size_t slash = vertex.name.find('/');
      const auto site = indices.find(vertex.name.substr(0, slash));
      if (site == indices.end()) {
        throw InputError(fmt::format(
            "{} is at no site; a site's name has no slash, and its hosts and switches are named SITE/NAME",
            quote(vertex.name)));
      }
      places_.push_back({site->second});
      if (slash != std::string::npos) {
        std::vector<Vertex>& own = parts_[site->second].vertices;
        places_.back().vertex = static_cast<int>(own.size());
        own.push_back({vertex.name.substr(slash + 1), vertex.attributes});
      }
    }
  }

  template <class T>
  std::optional<T> take_value(Attributes& attributes, std::initializer_list<const char*> names,
                              T (*parse)(std::string_view)) const {
    const std::optional<std::string> value = take(attributes, names);
    return value ? std::optional(parse_attribute(text_, *value, parse)) : std::nullopt;
  }

  void add_outer_edge(Place tail, Place head, Attributes& attributes) {
    const std::optional<Rate> rate = take_value(attributes, {"rate", "bandwidth"}, parse_rate);
    const std::optional<int> inner = tail.vertex ? tail.vertex : head.vertex;
    if (attributes.contains("down") || attributes.contains("cables")) {
      throw InputError("only the edges within a site have down and cables");
    }
    if (ListedSite& site = all_.sites[tail.site]; inner && tail.site == head.site) {
      const std::string& gateway = parts_[tail.site].vertices[*inner].name;
      if (!site.gateway.empty()) {
        throw InputError(fmt::format("the site has the gateway {} already", quote(site.gateway)));
      }
      site.gateway = gateway;
      site.uplink = rate;
    } else if (inner || tail.site == head.site) {
      throw InputError("a wide-area link joins two vertices with type=site");
    } else if (!all_.wide_area
                    .emplace(std::pair(tail.site, head.site),
                             WideConnection{take_value(attributes, {"latency"}, parse_time), rate,
                                            take_value(attributes, {"window"}, parse_size)})
                    .second) {
      throw InputError("an earlier edge is for the same sites and direction");
    }
  }

  void add_fabric(ListedSite& site, Inventory own) {
    if (own.nodes.empty()) {
      throw InputError("it has no host");
    }
    site.gateway = site.gateway.empty() ? own.nodes.front() : site.gateway;
    for (Cable cable : own.cables) {
      cable.from += static_cast<int>((cable.at_node ? all_.nodes : all_.switches).size());
      cable.to += static_cast<int>(all_.switches.size());
      all_.cables.push_back(cable);
    }
    checked_cables(static_cast<double>(all_.cables.size()));
    const auto qualified = [&site](const std::string& name) { return site.name + "/" + name; };
    std::ranges::transform(own.nodes, std::back_inserter(all_.nodes), qualified);
    std::ranges::transform(own.switches, std::back_inserter(all_.switches), qualified);
    site.fabric = std::make_shared<const Inventory>(std::move(own));
  }

  std::string_view text_;
  DotGraph& whole_;
  std::vector<Place> places_;
  std::vector<DotGraph> parts_;
  Inventory all_;
};

}  // namespace

Inventory read_dot(std::string_view text) {
  std::vector<std::string> notes;
  DotGraph graph = parse_dot(text, notes);
  Inventory inventory = std::ranges::any_of(graph.vertices, is_site) ? SitesReader(text, graph).read()
                                                                     : read_cluster(text, graph);
  inventory.notes.insert(inventory.notes.begin(), notes.begin(), notes.end());
  return inventory;
}

}  // namespace hopcast
