#include <fmt/format.h>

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

std::string attributes(const Cable& cable, double speed, std::optional<Rate> usual_rate) {
  std::vector<std::string> all;
  if (const std::optional<Rate> rate = cable.rate || speed == 1 ? cable.rate : usual_rate;
      rate && speed > 0) {
    all.push_back(fmt::format("rate=\"{}\"", rate->scaled(speed)));
  }
  if (cable.latency > Time()) {
    all.push_back(fmt::format("latency=\"{}\"", cable.latency));
  }
  if (speed < 1) {
    all.emplace_back(speed > 0 ? "color=orange" : "down=true, color=red, style=dashed");
  }
  return all.empty() ? "" : fmt::format(" [{}]", fmt::join(all, ", "));
}

}  // namespace

std::string draw(const Fabric& fabric, std::optional<Rate> usual_rate) {
  const Wiring& wiring = fabric.wiring();
  const auto switch_id = [&](int plane, int index) {
    return identifier((fabric.planes() > 1 ? fmt::format("rail{}/", plane) : "") + wiring.switch_name(index));
  };
  std::string text = "graph fabric {\n  rankdir=BT\n  node [type=host, shape=ellipse]\n";
  for (int node = 0; node < wiring.nodes(); ++node) {
    text += fmt::format("  {}\n", identifier(wiring.node_name(node)));
  }
  text += "  node [type=switch, shape=box]\n";
  for (int index = 0; index < wiring.switches() * fabric.planes(); ++index) {
    text += fmt::format("  {}\n", switch_id(index / wiring.switches(), index % wiring.switches()));
  }
  fabric.for_each_cable([&](CableId id, int plane, const Cable& cable) {
    text +=
        fmt::format("  {} -- {}{}\n",
                    cable.at_node ? identifier(wiring.node_name(cable.from)) : switch_id(plane, cable.from),
                    switch_id(plane, cable.to), attributes(cable, fabric.speed(id), usual_rate));
  });
  return text + "}\n";
}

}  // namespace hopcast
