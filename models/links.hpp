#pragma once

#include <cstdint>
#include <vector>

#include "models/machine.hpp"

namespace hopcast {

struct Link {
  /// For all that is on the wire, headers too.
  Rate rate;
  /// A message also takes at least this many times its (s - 1)G.
  double pace = 0;
  /// From the start of this link to the start of the next on a route.
  Time latency;
  /// A NIC's own link, on which g applies.
  bool at_nic = false;

  friend bool operator==(const Link&, const Link&) = default;
};

/// The two ends of a link, for people.
struct LinkName {
  std::string from;
  std::string to;
  /// None for a link that serves every rail.
  std::optional<int> rail;
};

/// Every link of the machine: the fabric's, then the buses between each node's memory and its NICs.
class Links {
 public:
  explicit Links(const Machine& machine);

  const Fabric& fabric() const { return *fabric_; }
  std::size_t size() const { return 2 * kind_of_.size(); }
  const Link& operator[](LinkId link) const {
    return kinds_[kinds_.size() == 1 ? 0 : kind_of_[cable_of(link)]];
  }

  LinkId leaving(int node, int rail) const;
  bool has_buses() const { return buses_per_node_ > 0; }
  LinkId bus_to_nic(int node, int rail) const {
    return forward(fabric_->cables() + node * buses_per_node_ + rail % buses_per_node_);
  }
  LinkId bus_to_memory(int node, int rail) const { return bus_to_nic(node, rail) + (duplex_ ? 1 : 0); }

  /// `links` must rise.
  std::vector<LinkName> names(std::span<const LinkId> links) const;

 private:
  std::optional<int> rail_of(CableId id, int plane, const Cable& cable) const;

  std::shared_ptr<const Fabric> fabric_;
  int buses_per_node_ = 0;
  bool duplex_ = true;
  std::vector<Link> kinds_;
  std::vector<std::uint32_t> kind_of_;  // for each cable
};

}  // namespace hopcast
