#include "scenarios/results/breakdown.hpp"

#include <fmt/format.h>

#include <numeric>

#include "scenarios/results/packet_tables.hpp"

namespace hopcast {
namespace {

Cell cell_of(Time time) { return time_cell(time.microseconds()); }

}  // namespace

std::vector<NamedCells> by_link(const Machine& machine, const Outcome& outcome) {
  std::vector<LinkId> used;
  for (LinkId link = 0; link < outcome.links.size(); ++link) {
    if (outcome.links[link].bytes > Bytes() || outcome.links[link].busy > Time()) {
      used.push_back(link);
    }
  }
  if (used.empty() && outcome.gpu_links.empty()) {
    return {};
  }
  const std::vector<LinkName> names = Links(machine).names(used);
  std::vector<std::pair<Time, NamedCells>> by_use;
  const auto add = [&](const LinkName& name, const LinkUse& use, const Cell& cable) -> NamedCells& {
    // Background traffic may be booked past the end of the run.
    const double utilisation = use.busy >= outcome.duration ? 1 : use.busy / outcome.duration;
    return by_use
        .emplace_back(use.busy,
                      NamedCells{{"from", {name.from}},
                                 {"to", {name.to}},
                                 {"rail", name.rail && machine.rails > 1 ? Cell{*name.rail} : Cell{}},
                                 {"cable", cable},
                                 {"bytes", {use.bytes.count(), readable_size(use.bytes)}},
                                 {"utilisation", percent_cell(utilisation)},
                                 {"queueing_us",
                                  machine.engine != EngineKind::simgrid ? cell_of(use.queueing) : Cell{}}})
        .second;
  };
  for (std::size_t index = 0; index < used.size(); ++index) {
    NamedCells& row = add(names[index], outcome.links[used[index]], Cell{cable_of(used[index])});
    if (outcome.packets) {
      std::ranges::move(port_columns(outcome.packets->ports[used[index]], outcome.packets->duration),
                        std::back_inserter(row));
    }
  }
  for (const GpuLinkUse& link : outcome.gpu_links) {
    add(link.name, link.use, {});
  }
  std::ranges::stable_sort(by_use, std::greater(), &std::pair<Time, NamedCells>::first);
  std::vector<NamedCells> rows;
  std::ranges::transform(by_use, std::back_inserter(rows), [](auto& each) { return std::move(each.second); });
  return rows;
}

CriticalPath critical_path(const Outcome& outcome, int rank, double time_us) {
  const Causes& parts = outcome.paths[rank];
  const Time length = std::accumulate(parts.begin(), parts.end(), Time());
  CriticalPath path{rank, {}, length.microseconds()};
  const double scale = length == Time() ? 0 : time_us / path.length_us;
  std::ranges::transform(parts, path.parts_us.begin(),
                         [scale](Time part) { return part.microseconds() * scale; });
  return path;
}

std::vector<NamedCells> by_rank(const Machine& machine, const Outcome& outcome) {
  std::vector<NamedCells> rows;
  for (RankId rank = 0; const RankUse& use : outcome.ranks) {
    rows.push_back(
        {{"rank", Cell{rank}},
         {"node", {machine.node_name(machine.node_of(rank))}},
         {"socket", machine.cluster_of(rank).node.sockets > 1 ? Cell{machine.socket_of(rank)} : Cell{}},
         {"start_us", machine.noise.skew > Time() ? cell_of(use.started) : Cell{}},
         {"time_us", cell_of(outcome.finished[rank])},
         {"busy_us", cell_of(use.busy)},
         {"messages", Cell{use.messages}},
         {"bytes", {use.bytes.count(), readable_size(use.bytes)}}});
    ++rank;
  }
  return rows;
}

}  // namespace hopcast
