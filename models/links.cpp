#include "models/links.hpp"

#include <map>

#include "topologies/shapes.hpp"

namespace hopcast {
namespace {

/// A fault slows the wire. A slow rail's NIC is slow too.
Link link_of(const Machine& machine, const Cable& cable, double fault, double rail_speed) {
  const std::optional<Rate> rate = cable.rate ? cable.rate : machine.link.rate;
  const double speed = (fault > 0 ? fault : 1) * rail_speed;
  const double nic_pace = cable.at_node ? 1 / rail_speed : 0;
  return {.rate = rate ? rate->scaled(speed) : Rate(),
          .pace = rate ? nic_pace : 1 / speed,
          .latency = cable.latency + (cable.at_node ? Time() : machine.switch_latency),
          .at_nic = cable.at_node};
}

}  // namespace

Links::Links(const Machine& machine)
    : fabric_(machine.fabric ? machine.fabric
                             : std::make_shared<Fabric>(make_single_switch(machine.nodes), machine.rails)) {
  std::map<std::tuple<double, double, Time, bool>, std::uint32_t> known;
  const auto add = [&](const Link& link) {
    if (!kind_of_.empty() && link == kinds_[kind_of_.back()]) {
      kind_of_.push_back(kind_of_.back());
      return;
    }
    const auto [kind, is_new] = known.emplace(
        std::tuple(link.rate.picoseconds_per_byte(), link.pace, link.latency, link.at_nic), kinds_.size());
    if (is_new) {
      kinds_.push_back(link);
    }
    kind_of_.push_back(kind->second);
  };
  fabric_->for_each_cable([&](CableId id, int plane, const Cable& cable) {
    const std::optional<int> rail = machine.rail_speeds.empty() ? std::nullopt : rail_of(id, plane, cable);
    add(link_of(machine, cable, fabric_->speed(id), rail ? machine.rail_speeds.at(*rail) : 1));
  });
  if (const std::optional<Bus>& bus = machine.node.bus) {
    buses_per_node_ = bus->shared ? 1 : machine.rails;
    duplex_ = bus->duplex;
    for (int left = machine.nodes * buses_per_node_; left > 0; --left) {
      add({.rate = bus->rate});
    }
  }
}

LinkId Links::leaving(int node, int rail) const {
  return forward(fabric_->plane_of(rail) * fabric_->cables_in_plane() +
                 fabric_->wiring().adapter(node, rail));
}

std::optional<int> Links::rail_of(CableId id, int plane, const Cable& cable) const {
  if (fabric_->planes() == fabric_->rails()) {
    return plane;
  }
  const int rail =
      cable.at_node ? static_cast<int>(id - fabric_->wiring().adapter(cable.from, 0)) : fabric_->rails();
  return rail < fabric_->rails() ? std::optional(rail) : std::nullopt;
}

std::vector<LinkName> Links::names(std::span<const LinkId> links) const {
  const Wiring& wiring = fabric_->wiring();
  std::vector<LinkName> names;
  const auto add = [&](LinkName name) {
    if (const LinkId link = links[names.size()]; link == backward(cable_of(link))) {
      std::swap(name.from, name.to);
    }
    names.push_back(std::move(name));
  };
  fabric_->for_each_cable([&](CableId id, int plane, const Cable& cable) {
    while (names.size() < links.size() && cable_of(links[names.size()]) == id) {
      add({cable.at_node ? wiring.node_name(cable.from) : wiring.switch_name(cable.from),
           wiring.switch_name(cable.to), rail_of(id, plane, cable)});
    }
  });
  while (names.size() < links.size()) {
    const auto bus = static_cast<int>(cable_of(links[names.size()]) - fabric_->cables());
    const std::string node = wiring.node_name(bus / buses_per_node_);
    add({node + " memory", node + (duplex_ ? " NIC" : " NIC, both ways"),
         buses_per_node_ == fabric_->rails() ? std::optional(bus % buses_per_node_) : std::nullopt});
  }
  return names;
}

}  // namespace hopcast
