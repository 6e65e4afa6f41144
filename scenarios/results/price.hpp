#pragma once

#include "models/machine/machine.hpp"
#include "scenarios/format/parameter.hpp"

namespace hopcast {

/// What one of each part costs.
struct PartPrices {
  double of_switch = 0;
  double of_cable = 0;
  double of_nic = 0;
  double of_node = 0;
  std::string currency;
};

Parameter declare_prices(std::optional<PartPrices>& prices);

/// A machine's parts, over all rails and sites, as `hopcast topology` counts them.
struct PartCounts {
  std::int64_t switches = 0;
  std::int64_t cables = 0;
  std::int64_t nics = 0;
  std::int64_t nodes = 0;

  static PartCounts of(const Machine& machine);
  double cost(const PartPrices& prices) const;
};

}  // namespace hopcast
