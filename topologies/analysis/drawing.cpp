#include "topologies/analysis/drawing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/units/units.hpp"
#include "topologies/analysis/analysis.hpp"

namespace hopcast {
namespace {

/// A name as a DOT string. Doubling a backslash keeps it from starting one of Graphviz's escapes.
std::string identifier(const std::string& name) {
  std::string text = "\"";
  for (const char c : name) {
    text.append(c == '"' || c == '\\' ? "\\" : "").push_back(static_cast<unsigned char>(c) < ' ' ? '?' : c);
  }
  return text + "\"";
}

std::string bracketed(const std::vector<std::string>& all) {
  return all.empty() ? "" : fmt::format(" [{}]", fmt::join(all, ", "));
}

std::string attributes(const Cable& cable, double speed, std::optional<Rate> usual_rate, bool shows_usual) {
  std::vector<std::string> all;
  if (const std::optional<Rate> rate = cable.rate || (speed == 1 && !shows_usual) ? cable.rate : usual_rate;
      rate && speed > 0) {
    all.push_back(fmt::format("rate=\"{}\"", rate->scaled(speed)));
  }
  if (cable.latency > Time()) {
    all.push_back(fmt::format("latency=\"{}\"", cable.latency));
  }
  if (speed < 1) {
    all.emplace_back(speed > 0 ? "color=orange" : "down=true, color=red, style=dashed");
  }
  return bracketed(all);
}

std::string attributes(const WideConnection& connection, bool is_one_way) {
  std::vector<std::string> all;
  const auto add = [&all](std::string_view name, const auto& value) {
    if (value) {
      all.push_back(fmt::format("{}=\"{}\"", name, *value));
    }
  };
  add("rate", connection.bandwidth);
  add("latency", connection.latency);
  add("window", connection.window);
  all.emplace_back(is_one_way ? "style=bold, dir=forward" : "style=bold");
  return bracketed(all);
}

/// The vertices and edges of a fabric, with `prefix` before each name.
std::string statements(const Fabric& fabric, const std::string& prefix, std::optional<Rate> usual_rate,
                       bool shows_usual) {
  const Wiring& wiring = fabric.wiring();
  const auto node_id = [&](int node) { return identifier(prefix + wiring.node_name(node)); };
  const auto switch_id = [&](int plane, int index) {
    return identifier(prefix + (fabric.planes() > 1 ? fmt::format("rail{}/", plane) : "") +
                      wiring.switch_name(index));
  };
  std::string text = "  node [type=host, shape=ellipse]\n";
  for (int node = 0; node < wiring.nodes(); ++node) {
    text += fmt::format("  {}\n", node_id(node));
  }
  text += "  node [type=switch, shape=box]\n";
  for (int index = 0; index < wiring.switches() * fabric.planes(); ++index) {
    text += fmt::format("  {}\n", switch_id(index / wiring.switches(), index % wiring.switches()));
  }
  fabric.for_each_cable([&](CableId id, int plane, const Cable& cable) {
    text +=
        fmt::format("  {} -- {}{}\n", cable.at_node ? node_id(cable.from) : switch_id(plane, cable.from),
                    switch_id(plane, cable.to), attributes(cable, fabric.speed(id), usual_rate, shows_usual));
  });
  return text;
}

}  // namespace

std::string draw(const Fabric& fabric, std::optional<Rate> usual_rate) {
  return "graph fabric {\n  rankdir=BT\n" + statements(fabric, "", usual_rate, false) + "}\n";
}

std::string draw_sites(std::span<const DrawnSite> sites, const WideConnections& connections) {
  // A scenario that reads the drawing has one usual rate, so unlike ones have to be on the cables.
  const bool rates_differ = std::ranges::any_of(
      sites, [&sites](const DrawnSite& site) { return site.usual_rate != sites.front().usual_rate; });
  std::string text = "graph machine {\n  rankdir=BT\n";
  for (const DrawnSite& site : sites) {
    const std::string id = identifier(site.name);
    text += fmt::format("subgraph {} {{\n  {} [type=site, shape=hexagon]\n",
                        identifier("cluster_" + site.name), id);
    text += statements(*site.fabric, site.name + "/", site.usual_rate, rates_differ);
    text += fmt::format("  {} -- {} [{}style=bold]\n}}\n",
                        identifier(site.name + "/" + site.fabric->wiring().node_name(site.gateway)), id,
                        site.uplink ? fmt::format("rate=\"{}\", ", *site.uplink) : "");
  }
  for (const auto& [ends, connection] : connections) {
    const auto back = connections.find({ends.second, ends.first});
    if (const bool is_one_way = back == connections.end() || back->second != connection;
        is_one_way || ends.first < ends.second) {
      text += fmt::format("  {} -- {}{}\n", identifier(sites[ends.first].name),
                          identifier(sites[ends.second].name), attributes(connection, is_one_way));
    }
  }
  return text + "}\n";
}

}  // namespace hopcast
