#include "topologies/importers/inventory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

std::vector<int> adapter_counts(const Inventory& inventory) {
  std::vector<int> counts(inventory.nodes.size());
  for (const Cable& cable : inventory.cables) {
    if (cable.at_node) {
      ++counts[cable.from];
    }
  }
  return counts;
}

class ListedWiring final : public Wiring {
 public:
  ListedWiring(const Inventory& inventory, int parallel)
      : nodes_(inventory.nodes), switches_(inventory.switches) {
    for (std::size_t node = 0; const int count : adapter_counts(inventory)) {
      if (count == 0) {
        throw InputError(fmt::format("the node {} has no cable", quote(nodes_[node])));
      }
      first_adapter_.push_back(first_adapter_[node++] + count);
    }
    checked_cables(first_adapter_.back() +
                   static_cast<double>(inventory.cables.size() - first_adapter_.back()) * parallel);
    for (const Cable& cable : inventory.cables) {
      cables_.insert(cables_.end(), cable.at_node ? 1 : parallel, cable);
    }
    std::ranges::stable_sort(cables_, {}, [](const Cable& cable) {
      return std::tuple(!cable.at_node, cable.at_node ? cable.from : std::min(cable.from, cable.to),
                        cable.at_node ? 0 : std::max(cable.from, cable.to));
    });
  }

  int nodes() const override { return static_cast<int>(nodes_.size()); }
  int switches() const override { return static_cast<int>(switches_.size()); }
  CableId cables() const override { return static_cast<CableId>(cables_.size()); }
  void for_each_cable(const std::function<void(const Cable&)>& visit) const override {
    std::ranges::for_each(cables_, std::cref(visit));
  }
  int adapters(int node) const override { return first_adapter_[node + 1] - first_adapter_[node]; }
  CableId adapter(int node, int index) const override {
    return first_adapter_[node] + index % adapters(node);
  }
  std::string node_name(int node) const override { return nodes_[node]; }
  std::string switch_name(int index) const override { return switches_[index]; }
  Routing own_routing() const override { return Routing::balanced; }

 private:
  std::vector<std::string> nodes_;
  std::vector<std::string> switches_;
  std::vector<Cable> cables_;
  std::vector<int> first_adapter_{0};
};

}  // namespace

int Inventory::usual_adapters() const {
  std::map<int, int> nodes_with;
  for (const int count : adapter_counts(*this)) {
    ++nodes_with[count];
  }
  return nodes_with.empty() ? 0 : std::ranges::max_element(nodes_with, {}, [](const auto& entry) {
                                    return entry.second;
                                  })->first;
}

std::shared_ptr<const Wiring> make_listed_wiring(const Inventory& inventory, int parallel) {
  return std::make_shared<ListedWiring>(inventory, parallel);
}

}  // namespace hopcast
