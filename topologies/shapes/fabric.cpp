#include "topologies/shapes/fabric.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

int most_adapters(const Wiring& wiring) {
  int most = 1;
  for (int node = 0; node < wiring.nodes(); ++node) {
    most = std::max(most, wiring.adapters(node));
  }
  return most;
}

[[noreturn]] void refuse_partition(const Wiring& wiring, int source, std::span<const int> cut_off) {
  constexpr std::size_t most_names = 8;
  std::vector<std::string> names;
  for (const int node : cut_off.first(std::min(cut_off.size(), most_names))) {
    names.push_back(quote(wiring.node_name(node)));
  }
  throw InputError(fmt::format(
      "the fabric is partitioned: no route joins {} to {}{}", quote(wiring.node_name(source)),
      fmt::join(names, ", "),
      cut_off.size() > most_names ? fmt::format(" and {} more", cut_off.size() - most_names) : ""));
}

}  // namespace

Fabric::Fabric(std::shared_ptr<const Wiring> wiring, int rails, std::span<const Fault> faults)
    : wiring_(std::move(wiring)), rails_(rails), planes_(rails), cables_in_plane_(wiring_->cables()) {
  if (const int adapters = most_adapters(*wiring_); adapters > 1) {
    planes_ = 1;
    if (rails > adapters) {
      throw InputError(fmt::format("there are {} rails, but no node of the file has more than {} adapters",
                                   rails, adapters));
    }
  }
  checked_cables(1.0 * cables_in_plane_ * planes_);
  if (wiring_->own_routing() == Routing::balanced) {
    for_each_cable([this](CableId id, int /*plane*/, const Cable& cable) {
      if (cable.down) {
        speeds_[id] = 0;
      }
    });
  }
  if (!faults.empty()) {
    apply(faults);
  }
  for (int plane = 0; plane < planes_; ++plane) {
    const bool broken = std::ranges::any_of(speeds_, [&](const auto& entry) {
      return entry.second == 0 && static_cast<int>(entry.first / cables_in_plane_) == plane;
    });
    graphs_.push_back(broken || wiring_->own_routing() == Routing::balanced ? make_graph(plane) : nullptr);
  }
}

void Fabric::for_each_cable(const std::function<void(CableId, int, const Cable&)>& visit) const {
  CableId id = 0;
  for (int plane = 0; plane < planes_; ++plane) {
    wiring_->for_each_cable([&](const Cable& cable) { visit(id++, plane, cable); });
  }
}

double Fabric::speed(CableId cable) const {
  const auto found = speeds_.find(cable);
  return found == speeds_.end() ? 1 : found->second;
}

std::shared_ptr<const SwitchGraph> Fabric::make_graph(int plane) const {
  return std::make_shared<SwitchGraph>(*wiring_,
                                       [&](CableId id) { return speed(plane * cables_in_plane_ + id) > 0; });
}

/// The cables of each node and switch that a fault names first are found in one pass.
void Fabric::apply(std::span<const Fault> faults) {
  const Directory directory(*wiring_);
  const auto for_each_fault = [&](const auto& visit) {
    for (std::size_t index = 0; index < faults.size(); ++index) {
      in_context(fmt::format("faults[{}]", index),
                 [&] { visit(faults[index], directory.find(faults[index].from)); });
    }
  };
  std::map<Directory::Entry, std::vector<Attached>> attached;
  for_each_fault([&attached](const Fault& /*fault*/, Directory::Entry from) { attached[from]; });
  for_each_cable([&](CableId id, int /*plane*/, const Cable& cable) {
    const Directory::Entry a{cable.from, cable.at_node};
    const Directory::Entry b{cable.to, false};
    if (const auto own = attached.find(a); own != attached.end()) {
      own->second.push_back({id, cable, b});
    }
    if (const auto own = attached.find(b); own != attached.end() && a != b) {
      own->second.push_back({id, cable, a});
    }
  });
  for_each_fault([&](const Fault& fault, Directory::Entry from) { apply(fault, attached[from], directory); });
}

void Fabric::apply(const Fault& fault, std::span<const Attached> attached, const Directory& directory) {
  if (fault.rail && *fault.rail >= rails_) {
    throw InputError(fmt::format("rail is {}, but the rails are 0 to {}", *fault.rail, rails_ - 1));
  }
  const std::optional<Directory::Entry> to =
      fault.to ? std::optional(directory.find(*fault.to)) : std::nullopt;
  std::vector<CableId> chosen;
  for (const auto& [id, cable, other_end] : attached) {
    if (to.value_or(other_end) == other_end &&
        (!fault.rail ||
         (planes_ == rails_ ? std::cmp_equal(id / cables_in_plane_, *fault.rail)
                            : cable.at_node && wiring_->adapter(cable.from, *fault.rail) == id))) {
      chosen.push_back(id);
    }
  }
  if (std::ssize(chosen) < fault.cables.value_or(1)) {
    throw InputError(fmt::format("{} has {}{}{}", quote(fault.from), counted(std::ssize(chosen), "cable"),
                                 fault.to ? " to " + quote(*fault.to) : "",
                                 fault.rail ? " on that rail" : ""));
  }
  // Cables that an earlier fault has not taken come first.
  std::ranges::stable_partition(chosen, [this](CableId id) { return !speeds_.contains(id); });
  chosen.resize(fault.cables ? *fault.cables : chosen.size());
  for (const CableId id : chosen) {
    speeds_[id] = std::min(speed(id), fault.speed);
  }
}

bool Fabric::joins(int source, int destination, int rail) const {
  const SwitchGraph* plane = graph(plane_of(rail));
  if (plane == nullptr) {
    return true;
  }
  const int part = plane->part_of(wiring_->adapter(source, rail));
  return part != SwitchGraph::unreachable && part == plane->part_of(wiring_->adapter(destination, rail));
}

std::optional<int> Fabric::find_rail(int source, int destination, int first) const {
  for (int turn = 0; turn < rails_; ++turn) {
    if (const int rail = (first + turn) % rails_; joins(source, destination, rail)) {
      return rail;
    }
  }
  return std::nullopt;
}

int Fabric::search_rails(int source, int destination, int wanted) const {
  const std::optional<int> rail = find_rail(source, destination, wanted);
  if (!rail) {
    refuse_partition(*wiring_, source, {&destination, 1});
  }
  return *rail;
}

void Fabric::check_connected(std::span<const int> used) const {
  if (std::ranges::count(graphs_, nullptr) > 0 || used.empty()) {
    return;
  }
  const std::set<int> nodes(used.begin(), used.end());
  // Seen from the largest part, so that the few are named and not the many.
  std::map<int, std::vector<int>> parts;
  for (const int node : nodes) {
    parts[graph(0)->part_of(wiring_->adapter(node, 0))].push_back(node);
  }
  const int source = std::ranges::max_element(parts, {}, [](const auto& part) {
                       return part.first == SwitchGraph::unreachable ? 0 : part.second.size();
                     })->second.front();
  std::vector<int> cut_off;
  std::ranges::copy_if(nodes, std::back_inserter(cut_off),
                       [&](int node) { return node != source && !find_rail(source, node, 0); });
  if (!cut_off.empty()) {
    refuse_partition(*wiring_, source, cut_off);
  }
}

}  // namespace hopcast
