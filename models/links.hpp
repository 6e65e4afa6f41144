#pragma once

#include <cstdint>
#include <vector>

#include "models/machine.hpp"

namespace hopcast {

/// One direction of a cable.
using LinkId = std::uint32_t;

struct Link {
  Rate rate;
  /// From the start of this link to the start of the next on a route.
  Time latency;
  /// A NIC's own link, on which g and G apply.
  bool at_nic = false;
};

/// Every link of the machine: each NIC's two directions to its rail's switch.
class Links {
 public:
  explicit Links(const Machine& machine);

  std::size_t size() const { return size_; }
  const Link& operator[](LinkId /*link*/) const { return nic_link_; }

  LinkId leaving(int node, int rail) const { return 2 * (node * rails_ + rail); }
  LinkId entering(int node, int rail) const { return leaving(node, rail) + 1; }

 private:
  int rails_;
  std::size_t size_;
  Link nic_link_;
};

}  // namespace hopcast
