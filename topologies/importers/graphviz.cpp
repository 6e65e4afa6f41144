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

/// The place of the brace that closes the first graph of `text`; its size if there is none.
std::size_t closing_brace(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    if (rest.front() == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) {
        at += text[at] == '\\' ? 1 : 0;
      }
    } else if (rest.starts_with("//") || rest.starts_with('#') || rest.starts_with("/*")) {
      at = std::min(text.find(rest.starts_with("/*") ? "*/" : "\n", at + 1), text.size());
      at += rest.starts_with("/*") ? 1 : 0;
    } else if (rest.front() == '{') {
      ++depth;
    } else if (rest.front() == '}' && --depth == 0) {
      return at;
    }
  }
  return text.size();
}

/// Whether a line outside the graph is DOT all the same, as after a brace too many. Graphviz then refuses it.
bool is_stray_dot(std::string_view line) {
  const auto has = [line](std::string_view mark) { return line.find(mark) != std::string_view::npos; };
  return !is_shell_prompt(line) && (has(" -- ") || has(" -> ") || (line.ends_with('}') && !has("${")) ||
                                    (has("{") && format_of_record(line) == TopologyFormat::dot));
}

/// Blanks the lines of other text before and after the graph.
std::string graph_alone(std::string_view text, std::vector<std::string>& notes) {
  ForeignLines foreign;
  std::string source;
  std::optional<std::size_t> end;
  bool is_in_comment = false;
  for (std::int64_t number = 0; const std::string_view line : pieces_of(text, '\n')) {
    ++number;
    const auto start = static_cast<std::size_t>(line.data() - text.data());
    const std::string_view content = trim(line);
    const bool is_comment = is_in_comment || content.starts_with("/*") || is_dot_comment(content);
    if (!end && !is_in_comment && format_of_record(line) == TopologyFormat::dot) {
      end = start + closing_brace(text.substr(start));
    }
    if (is_comment || start <= end || (end && is_stray_dot(content))) {
      source += line;
    } else {
      foreign.add(number, line);
    }
    is_in_comment =
        (is_in_comment || content.starts_with("/*")) && content.find("*/") == std::string_view::npos;
    source += '\n';
  }
  if (!end) {
    return std::string(text);
  }
  foreign.add_note(notes);
  return source;
}

}  // namespace

DotGraph parse_dot(std::string_view text, std::vector<std::string>& notes) {
  // Without this line, older versions of Graphviz go on counting from the file before.
  std::string source = "#line 1\n" + graph_alone(text, notes);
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
