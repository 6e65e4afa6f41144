// An extended generalised fat tree (Öhring, Ibel, Das and Kumar, 1995), routed by destination-mod-k.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "sim/units/error.hpp"
#include "topologies/shapes/shapes.hpp"

namespace hopcast {
namespace {

/// A level is a row of subtrees, each topped by `width` switches.
struct Level {
  int span;  // ports below a subtree
  int subtrees;
  int width;
  int ports_up = 0;
  int first_switch = 0;
  CableId first_cable = 0;  // of those that go up
};

/// The ports of the leaves, up to the last that is used.
CableId ports_of(const FatTreeShape& shape, int nodes, int rails) {
  const int leaves_on_rail = (nodes - 1) / shape.ports_down() + 1;
  return checked_cables(rails == 1 ? nodes : 1.0 * leaves_on_rail * rails * shape.ports_down());
}

class FatTree final : public Wiring {
 public:
  /// Each node has an adapter on each of `rails` leaves in a row.
  FatTree(const FatTreeShape& shape, int nodes, int levels, int rails = 1)
      : nodes_(nodes), rails_(rails), uplink_rate_(shape.uplink_rate) {
    const auto ports = static_cast<int>(ports_of(shape, nodes, rails));
    Level level{levels == 1 ? ports : shape.ports_down(), 0, 1, shape.ports_up(), 0,
                checked_cables(1.0 * nodes * rails)};
    for (int left = levels; left > 0; --left) {
      level.span = left == 1 ? ports : level.span;
      level.subtrees = (ports - 1) / level.span + 1;
      levels_.push_back(level);
      if (left > 1) {
        level.first_cable =
            checked_cables(level.first_cable + 1.0 * level.subtrees * level.width * level.ports_up);
        level.first_switch += level.subtrees * level.width;
        level.width *= level.ports_up;
        level.ports_up = shape.radix / 2;
        level.span =
            static_cast<int>(std::min<std::int64_t>(std::int64_t{level.span} * level.ports_up, ports));
      }
    }
    // A spine with ports to spare takes over the cables of others, as in a real design.
    spines_in_one_ = levels == 1 ? 1 : shape.radix / levels_[levels - 2].subtrees;
  }

  int nodes() const override { return nodes_; }
  int switches() const override { return switch_at(levels_.size() - 1, 0, levels_.back().width - 1) + 1; }
  CableId cables() const override { return levels_.back().first_cable; }
  Routing own_routing() const override { return Routing::destination_mod_k; }

  int adapters(int /*node*/) const override { return rails_; }
  CableId adapter(int node, int index) const override { return node * rails_ + index % rails_; }
  int port(int node, int index) const override {
    const int span = levels_.front().span;
    return (node / span * rails_ + index % rails_) * span + node % span;
  }

  void for_each_cable(const std::function<void(const Cable&)>& visit) const override {
    for (int node = 0; node < nodes_; ++node) {
      for (int rail = 0; rail < rails_; ++rail) {
        visit({node, port(node, rail) / levels_.front().span, true});
      }
    }
    for (std::size_t lower = 0; lower + 1 < levels_.size(); ++lower) {
      const Level& level = levels_[lower];
      const Level& above = levels_[lower + 1];
      for (int subtree = 0; subtree < level.subtrees; ++subtree) {
        for (int place = 0; place < above.width; ++place) {
          visit({switch_at(lower, subtree, place / level.ports_up),
                 switch_at(lower + 1, subtree * level.span / above.span, place), false, uplink_rate_});
        }
      }
    }
  }

  std::string switch_name(int index) const override {
    if (levels_.size() == 1) {
      return "switch";
    }
    const auto level = std::ranges::upper_bound(levels_, index, {}, &Level::first_switch) - 1;
    if (level == levels_.begin() || level + 1 == levels_.end()) {
      return fmt::format("{}{}", level == levels_.begin() ? "leaf" : "spine", index - level->first_switch);
    }
    return fmt::format("level{}-{}", level - levels_.begin() + 1, index - level->first_switch);
  }

  void path(int source, int destination, Selector& selector, Route& route) const override {
    climb(0, 0, source, destination, selector, route);
  }

 private:
  int switch_at(std::size_t level, int subtree, int place) const {
    const bool top = level + 1 == levels_.size();
    return levels_[level].first_switch +
           (top ? place / spines_in_one_ : subtree * levels_[level].width + place);
  }

  /// The way down from a switch is unique, and mirrors the way up.
  void climb(std::size_t height, int place, int source, int destination, Selector& selector,
             Route& route) const {
    if (height + 1 == levels_.size()) {
      return;
    }
    const Level& level = levels_[height];
    const int from = source / level.span;
    const int to = destination / level.span;
    if (from != to) {
      const int width = levels_[height + 1].width;
      place = place * level.ports_up + selector.choose(level.ports_up);
      route.push_back(forward(level.first_cable + from * width + place));
      climb(height + 1, place, source, destination, selector, route);
      route.push_back(backward(level.first_cable + to * width + place));
    }
  }

  int nodes_;
  int rails_;
  std::optional<Rate> uplink_rate_;
  std::vector<Level> levels_;
  int spines_in_one_;
};

double capacity(const FatTreeShape& shape, int levels) {
  const int half = shape.radix / 2;
  return levels == 1 ? shape.radix : shape.ports_down() * std::pow(half, levels - 2) * shape.radix;
}

}  // namespace

int FatTreeShape::ports_up() const {
  return nodes_per_leaf ? std::max(static_cast<int>(std::lround(*nodes_per_leaf / oversubscription)), 1)
                        : radix - ports_down();
}

int FatTreeShape::ports_down() const {
  if (nodes_per_leaf) {
    return *nodes_per_leaf;
  }
  // The split whose ratio is nearest to the one asked for.
  const int fewer =
      std::clamp(static_cast<int>(radix * oversubscription / (oversubscription + 1)), 1, radix - 1);
  const auto miss = [&](int down) { return std::abs(std::log(down / (oversubscription * (radix - down)))); };
  return fewer + 1 < radix && miss(fewer + 1) < miss(fewer) - 1e-9 ? fewer + 1 : fewer;
}

std::shared_ptr<const Wiring> make_single_switch(int nodes) {
  return std::make_shared<FatTree>(FatTreeShape(), nodes, 1);
}

std::shared_ptr<const Wiring> make_fat_tree(const FatTreeShape& shape, int nodes) {
  return make_fat_tree(shape, nodes, 1);
}

std::shared_ptr<const Wiring> make_fat_tree(const FatTreeShape& shape, int nodes, int rails) {
  constexpr int most_levels = 24;
  if (shape.ports_down() + shape.ports_up() > shape.radix) {
    throw InputError(fmt::format("a leaf with {} nodes and {} uplinks needs more than {} ports",
                                 shape.ports_down(), shape.ports_up(), shape.radix));
  }
  const int joined = shape.rail_optimised ? rails : 1;
  const double ports = ports_of(shape, nodes, joined);
  if (joined > 1 && shape.levels == 1) {
    throw InputError("a rail-optimised tree has a leaf for each rail, and so at least 2 levels");
  }
  // Whoever asks for oversubscription wants leaves, even where one switch would do.
  const bool wants_leaves = shape.oversubscription > 1 || shape.nodes_per_leaf || joined > 1;
  int levels = shape.levels.value_or(wants_leaves && ports > shape.ports_down() ? 2 : 1);
  while (!shape.levels && capacity(shape, levels) < ports && levels < most_levels) {
    ++levels;
  }
  if (capacity(shape, levels) < ports) {
    throw InputError(fmt::format("{} levels of radix {} hold {:.0f} nodes, not {}", levels, shape.radix,
                                 std::floor(capacity(shape, levels) / joined), nodes));
  }
  return std::make_shared<FatTree>(shape, nodes, levels, joined);
}

}  // namespace hopcast
