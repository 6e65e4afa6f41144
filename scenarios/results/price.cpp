#include "scenarios/results/price.hpp"

#include "topologies/analysis/analysis.hpp"

namespace hopcast {
namespace {

Parameters price_parameters(PartPrices& prices) {
  const Limits<double> money{0, 1e12};
  return {value("switch", prices.of_switch, "Of one switch", money),
          value("cable", prices.of_cable, "Of one cable, with its optics", money),
          value("nic", prices.of_nic, "Of one NIC", money),
          value("node", prices.of_node, "Of the rest of one node", money),
          value("currency", prices.currency, "For the report, such as EUR")};
}

}  // namespace

Parameter declare_prices(std::optional<PartPrices>& prices) {
  return optional_section("prices", prices, "With these, each row has the machine's cost", price_parameters);
}

PartCounts PartCounts::of(const Machine& machine) {
  PartCounts counts;
  for (const Site& site : machine.all_sites()) {
    const FabricSummary summary = count_parts(*site.fabric);
    counts.switches += summary.switches;
    counts.cables += summary.node_cables + summary.switch_cables;
    counts.nics += summary.node_cables;
    counts.nodes += site.fabric->wiring().nodes();
  }
  return counts;
}

double PartCounts::cost(const PartPrices& prices) const {
  return prices.of_switch * static_cast<double>(switches) + prices.of_cable * static_cast<double>(cables) +
         prices.of_nic * static_cast<double>(nics) + prices.of_node * static_cast<double>(nodes);
}

}  // namespace hopcast
