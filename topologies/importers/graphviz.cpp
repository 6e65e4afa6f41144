#include "topologies/importers/graphviz.hpp"

#include <cgraph.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <utility>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "topologies/importers/transcript.hpp"

namespace hopcast {
namespace {

DotGraph::Attributes attributes_of(Agraph_t* graph, void* object, int kind) {
  DotGraph::Attributes attributes;
  for (Agsym_t* symbol = agnxtattr(graph, kind, nullptr); symbol != nullptr;
       symbol = agnxtattr(graph, kind, symbol)) {
    if (const std::string value = agxget(object, symbol); !value.empty()) {
      attributes[lower_case(symbol->name)] = value;
    }
  }
  for (const char* name : DotGraph::edge_keys) {
    if (kind != AGEDGE && attributes.contains(name)) {
      throw InputError(fmt::format("{} is set on {}, but only edges have it", name,
                                   kind == AGNODE ? quote(agnameof(object)) : "the graph"));
    }
  }
  return attributes;
}

/// Two groups of nodes make an edge for each pair, so a short file may ask for more than any memory holds.
constexpr std::int64_t most_edges = 1 << 21;

bool is_dot_comment(std::string_view line) {
  return line.empty() || line.starts_with("//") || line.starts_with('#');
}

/// Blanks the lines before the graph and after its last brace, unless they may be DOT.
std::string graph_alone(std::string_view text, std::vector<std::string>& notes) {
  const std::size_t last_brace = text.rfind('}');
  ForeignLines foreign;
  std::string source;
  bool has_begun = false;
  bool may_be_comment = false;
  for (std::int64_t number = 0; const std::string_view line : pieces_of(text, '\n')) {
    ++number;
    const bool is_after = std::cmp_greater(line.data() - text.data(), last_brace);
    has_begun = has_begun || format_of_record(line) == TopologyFormat::dot;
    const bool is_outside = !has_begun || is_after;
    const auto has = [line](std::string_view mark) { return line.find(mark) != std::string_view::npos; };
    may_be_comment = may_be_comment || has("/*");
    if (is_outside && !may_be_comment && !is_dot_comment(trim(line)) &&
        (is_shell_prompt(line) || !(has("{") || (is_after && (has("--") || has("->")))))) {
      foreign.add(number, line);
    } else {
      source += line;
    }
    may_be_comment = may_be_comment && !has("*/");
    source += '\n';
  }
  if (!has_begun) {
    return std::string(text);
  }
  foreign.add_note(notes);
  return source;
}

}  // namespace

DotGraph parse_dot(std::string_view text, std::vector<std::string>& notes) {
  std::string source = graph_alone(text, notes);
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
  DotGraph drawing{agisdirected(graph.get()) != 0};
  std::unordered_map<Agnode_t*, int> indices;
  std::vector<std::pair<std::uint64_t, Agedge_t*>> edges;
  for (Agnode_t* node = agfstnode(graph.get()); node != nullptr; node = agnxtnode(graph.get(), node)) {
    indices.emplace(node, static_cast<int>(indices.size()));
    drawing.vertices.push_back({agnameof(node), attributes_of(graph.get(), node, AGNODE)});
    for (Agedge_t* edge = agfstout(graph.get(), node); edge != nullptr; edge = agnxtout(graph.get(), edge)) {
      edges.emplace_back(std::uint64_t{AGSEQ(edge)}, edge);
    }
  }
  std::ranges::sort(edges);  // into the order written
  for (const auto& [order, edge] : edges) {
    drawing.edges.push_back(
        {indices[agtail(edge)], indices[aghead(edge)], attributes_of(graph.get(), edge, AGEDGE)});
  }
  return drawing;
}

}  // namespace hopcast
