#include "topologies/analysis/slow_cables.hpp"

#include <algorithm>
#include <map>

namespace hopcast {
namespace {

/// How many cables have each bandwidth.
using Tally = std::map<double, int>;

/// Of two that are as common, the higher.
double commonest(const Tally& tally) {
  return std::ranges::max_element(tally, {},
                                  [](const auto& each) { return std::pair(each.second, each.first); })
      ->first;
}

bool has_several(const Tally& tally) { return tally.size() > 1 || tally.begin()->second > 1; }

}  // namespace

std::vector<SlowCable> slow_cables(const Fabric& fabric, Rate usual_rate) {
  const Wiring& wiring = fabric.wiring();
  if (!fabric.has_faults() && wiring.own_routing() != Routing::balanced) {
    return {};
  }
  const auto bandwidth = [&](CableId id, const Cable& cable) {
    const Rate rate = cable.rate.value_or(usual_rate);
    return fabric.speed(id) * (rate.unlimited() ? 1e18 : rate.bytes_per_second());
  };
  constexpr int anywhere = -1;
  std::map<std::tuple<bool, bool, int>, Tally> tallies;
  const auto peers_at = [&tallies](const Cable& cable, int at) -> Tally& {
    return tallies[{cable.at_node, cable.is_global, at}];
  };
  const auto switches_of = [](const Cable& cable) {
    return cable.at_node ? std::vector{cable.to} : std::vector{cable.from, cable.to};
  };
  fabric.for_each_cable([&](CableId id, int /*plane*/, const Cable& cable) {
    if (const double own = bandwidth(id, cable); own > 0) {
      ++peers_at(cable, anywhere)[own];
      std::ranges::for_each(switches_of(cable), [&](int at) { ++peers_at(cable, at)[own]; });
    }
  });

  std::vector<SlowCable> slow;
  fabric.for_each_cable([&](CableId id, int /*plane*/, const Cable& cable) {
    const double own = bandwidth(id, cable);
    if (own == 0) {
      return;
    }
    // An older switch is slow on all its ports, and that is no fault. So the slower end's peers count.
    const double in_fabric = commonest(peers_at(cable, anywhere));
    std::optional<double> usual;
    for (const int at : switches_of(cable)) {
      if (const Tally& peers = peers_at(cable, at); has_several(peers)) {
        const double here = std::max(commonest(peers), std::min(peers.rbegin()->first, in_fabric));
        usual = std::min(usual.value_or(here), here);
      }
    }
    if (const double speed = own / usual.value_or(in_fabric); speed < 0.99) {
      slow.push_back({id, cable.at_node ? wiring.node_name(cable.from) : wiring.switch_name(cable.from),
                      wiring.switch_name(cable.to), speed,
                      cable.rate.value_or(usual_rate).scaled(fabric.speed(id))});
    }
  });
  return slow;
}

}  // namespace hopcast
