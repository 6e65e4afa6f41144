#include "topologies/routing/balanced_routes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sim/units/error.hpp"

namespace hopcast {

BalancedRoutes::BalancedRoutes(const SwitchGraph& graph, CableId cables)
    : graph_(graph), adapters_at_(graph.switches()) {
  constexpr std::size_t most_entries = 1 << 28;
  const auto adapters = static_cast<CableId>(graph.attachments().size());
  if (entry(0, adapters) > most_entries) {
    throw InputError(
        fmt::format("balanced routes for {} switches and {} adapters pass the limit of {} table "
                    "entries; set machine.routing to ecmp or adaptive",
                    graph.switches(), adapters, most_entries));
  }
  ports_.resize(entry(0, adapters));
  std::map<int, std::vector<CableId>> by_switch;
  for (CableId adapter = 0; adapter < adapters; ++adapter) {
    if (const int at = graph.attachments()[adapter]; at != SwitchGraph::unreachable) {
      by_switch[at].push_back(adapter);
      ++adapters_at_[at];
    }
  }
  std::vector<std::int64_t> routes(forward(cables));
  for (const auto& [goal, destinations] : by_switch) {
    fill(goal, destinations, routes);
  }
}

void BalancedRoutes::fill(int goal, std::span<const CableId> destinations,
                          std::vector<std::int64_t>& routes) {
  const std::vector<int> distance = graph_.distances_to(goal);
  std::vector<int> farthest_first;
  for (int at = 0; at < graph_.switches(); ++at) {
    if (distance[at] > 0) {
      farthest_first.push_back(at);
    }
  }
  std::ranges::stable_sort(farthest_first, std::greater(), [&](int at) { return distance[at]; });

  // Routes towards this switch are counted first, so that its adapters spread over every way in.
  std::unordered_map<LinkId, int> own;
  for (const CableId destination : destinations) {
    std::vector<std::int64_t> sources = adapters_at_;
    for (const int at : farthest_first) {
      if (sources[at] == 0) {
        continue;
      }
      const std::span<const SwitchGraph::Port> ports = graph_.ports(at);
      const auto best = std::ranges::min_element(ports, {}, [&](const SwitchGraph::Port& port) {
        const bool nearer = distance[port.peer] < distance[at];
        return nearer ? std::tuple(false, own[port.link], routes[port.link])
                      : std::tuple(true, 0, std::int64_t{0});
      });
      ports_[entry(at, destination)] = static_cast<std::uint32_t>(best - ports.begin());
      ++own[best->link];
      routes[best->link] += sources[at];
      sources[best->peer] += sources[at];
    }
  }
}

void BalancedRoutes::path(CableId source, CableId destination, Route& route) const {
  for (int at = graph_.attachments()[source]; at != graph_.attachments()[destination];) {
    const SwitchGraph::Port& port = graph_.ports(at)[ports_[entry(at, destination)]];
    route.push_back(port.link);
    at = port.peer;
  }
}

}  // namespace hopcast
