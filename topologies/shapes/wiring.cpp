#include "topologies/shapes/wiring.hpp"

#include <fmt/format.h>

#include "sim/units/error.hpp"
#include "sim/units/text.hpp"

namespace hopcast {

std::string Wiring::node_name(int node) const { return fmt::format("node{}", node); }

Directory::Directory(const Wiring& wiring) : nodes_(wiring.nodes()) {
  for (int index = 0; index < nodes_ + wiring.switches(); ++index) {
    names_.push_back(index < nodes_ ? wiring.node_name(index) : wiring.switch_name(index - nodes_));
    by_lower_case_.emplace(lower_case(names_.back()), index);
  }
}

Directory::Entry Directory::find(const std::string& name) const {
  std::optional<int> found;
  for (auto [entry, end] = by_lower_case_.equal_range(lower_case(name)); entry != end; ++entry) {
    if (!found || names_[entry->second] == name) {
      found = entry->second;
    }
  }
  if (!found) {
    throw InputError(
        fmt::format("the fabric has no {}; the nearest name is {}. It has {} (see machine.nodes), from {} to "
                    "{}, and switches such as {}",
                    quote(name), quote(nearest(name, names_)), counted(nodes_, "node"), quote(names_.front()),
                    quote(names_[nodes_ - 1]), quote(names_.back())));
  }
  return *found < nodes_ ? Entry{*found, true} : Entry{*found - nodes_, false};
}

CableId checked_cables(double count) {
  if (count > static_cast<double>(most_cables)) {
    throw InputError(fmt::format("{:.0f} cables are past the limit of {}", count, most_cables));
  }
  return static_cast<CableId>(count);
}

}  // namespace hopcast
