// Kim, Dally, Scott and Abts (2008). A group's switches are all joined to each other, and its global ports
// are divided evenly among the other groups.

#include <fmt/format.h>

#include <algorithm>

#include "sim/units/error.hpp"
#include "topologies/shapes/shapes.hpp"

namespace hopcast {
namespace {

std::int64_t pairs(std::int64_t items) { return items * (items - 1) / 2; }
/// Pairs are numbered (0, 1), (0, 2), (1, 2), (0, 3) and so on.
std::int64_t pair_index(int a, int b) { return pairs(std::max(a, b)) + std::min(a, b); }
LinkId directed(std::int64_t cable, int from, int to) {
  return from < to ? forward(static_cast<CableId>(cable)) : backward(static_cast<CableId>(cable));
}

/// One of `count` items that is neither `a` nor `b`, which differ.
int choose_other(Selector& selector, int count, int a, int b) {
  int other = selector.choose(count - 2);
  other += other >= std::min(a, b) ? 1 : 0;
  return other + (other >= std::max(a, b) ? 1 : 0);
}

class Dragonfly final : public Wiring {
 public:
  /// Every count of `shape` is given.
  Dragonfly(const DragonflyShape& shape, int nodes)
      : shape_(shape),
        nodes_(nodes),
        per_switch_(*shape.nodes_per_switch),
        per_group_(*shape.switches_per_group),
        groups_(*shape.groups),
        parallel_(groups_ == 1 ? 0 : per_group_ * *shape.global_links / (groups_ - 1)),
        first_global_(checked_cables(nodes + groups_ * static_cast<double>(pairs(per_group_)))),
        cables_(checked_cables(first_global_ + parallel_ * static_cast<double>(pairs(groups_)))) {}

  int nodes() const override { return nodes_; }
  int switches() const override { return groups_ * per_group_; }
  CableId cables() const override { return cables_; }
  Routing own_routing() const override { return Routing::minimal; }
  std::string switch_name(int index) const override {
    return fmt::format("group{}-switch{}", index / per_group_, index % per_group_);
  }
  std::optional<double> oversubscription(Rate usual_rate) const override {
    const double slowness = usual_rate.unlimited()
                                ? 1
                                : shape_.global_rate.value_or(usual_rate).picoseconds_per_byte() /
                                      usual_rate.picoseconds_per_byte();
    return groups_ == 1 ? 1 : slowness * per_switch_ * per_group_ / (parallel_ * (groups_ - 1));
  }

  void for_each_cable(const std::function<void(const Cable&)>& visit) const override {
    const auto for_each_pair = [](int count, const auto& action) {
      for (int high = 1; high < count; ++high) {
        for (int low = 0; low < high; ++low) {
          action(low, high);
        }
      }
    };
    for (int node = 0; node < nodes_; ++node) {
      visit({node, node / per_switch_, true});
    }
    for (int first = 0; first < switches(); first += per_group_) {
      for_each_pair(per_group_,
                    [&](int low, int high) { visit({first + low, first + high, false, shape_.local_rate}); });
    }
    for_each_pair(groups_, [&](int low, int high) {
      for (int cable = 0; cable < parallel_; ++cable) {
        visit({gateway(low, high, cable), gateway(high, low, cable), false, shape_.global_rate,
               shape_.global_latency});
      }
    });
  }

  void path(int source, int destination, Selector& selector, Route& route) const override {
    const int goal = destination / per_switch_;
    hop(cross(source / per_switch_, goal / per_group_, selector, route), goal, route);
  }

  /// Valiant's route: by way of a third group, or where there is none to use, of a third switch.
  void detour(int source, int destination, Selector& selector, Route& route) const override {
    int at = source / per_switch_;
    const int goal = destination / per_switch_;
    const int group = at / per_group_;
    if (group != goal / per_group_ && groups_ > 2) {
      at = cross(at, choose_other(selector, groups_, group, goal / per_group_), selector, route);
    } else if (group == goal / per_group_ && at != goal && per_group_ > 2) {
      at =
          hop(at, group * per_group_ + choose_other(selector, per_group_, at % per_group_, goal % per_group_),
              route);
    }
    hop(cross(at, goal / per_group_, selector, route), goal, route);
  }

 private:
  /// The switch of `group` that holds one of its cables to `other`.
  int gateway(int group, int other, int cable) const {
    const int port = (other - group - 1 + groups_) % groups_ * parallel_ + cable;
    return group * per_group_ + port % per_group_;
  }

  // Each returns the switch that it reaches.

  int hop(int from, int to, Route& route) const {
    if (from != to) {
      const std::int64_t cable =
          from / per_group_ * pairs(per_group_) + pair_index(from % per_group_, to % per_group_);
      route.push_back(directed(nodes_ + cable, from, to));
    }
    return to;
  }

  int cross(int from, int to_group, Selector& selector, Route& route) const {
    const int from_group = from / per_group_;
    if (from_group == to_group) {
      return from;
    }
    const int cable = selector.choose(parallel_);
    hop(from, gateway(from_group, to_group, cable), route);
    route.push_back(
        directed(first_global_ + pair_index(from_group, to_group) * parallel_ + cable, from_group, to_group));
    return gateway(to_group, from_group, cable);
  }

  DragonflyShape shape_;
  int nodes_;
  int per_switch_;
  int per_group_;
  int groups_;
  int parallel_;  // cables between two groups
  CableId first_global_;
  CableId cables_;
};

DragonflyShape balanced(DragonflyShape shape, int nodes_per_switch) {
  shape.nodes_per_switch = shape.nodes_per_switch.value_or(nodes_per_switch);
  shape.switches_per_group = shape.switches_per_group.value_or(2 * *shape.nodes_per_switch);
  shape.global_links = shape.global_links.value_or(*shape.nodes_per_switch);
  return shape;
}

std::int64_t most_groups(const DragonflyShape& shape) {
  return std::int64_t{*shape.switches_per_group} * *shape.global_links + 1;
}

std::int64_t capacity(const DragonflyShape& shape) {
  return std::int64_t{*shape.nodes_per_switch} * *shape.switches_per_group *
         (shape.groups ? *shape.groups : most_groups(shape));
}

}  // namespace

std::shared_ptr<const Wiring> make_dragonfly(const DragonflyShape& shape, int nodes) {
  constexpr int most_nodes_per_switch = 1024;
  const auto fits = [nodes](const DragonflyShape& tried) {
    return capacity(tried) >= nodes && tried.groups.value_or(1) <= most_groups(tried);
  };
  DragonflyShape full = balanced(shape, 1);
  for (int per_switch = 2; !fits(full) && per_switch <= most_nodes_per_switch; ++per_switch) {
    full = balanced(shape, per_switch);
  }
  if (full.groups.value_or(1) > most_groups(full)) {
    throw InputError(fmt::format("a group's {} global links reach {} groups at most, not {}",
                                 most_groups(full) - 1, most_groups(full), *full.groups));
  }
  if (capacity(full) < nodes) {
    throw InputError(fmt::format("this dragonfly holds {} nodes, not {}", capacity(full), nodes));
  }
  full.groups = full.groups.value_or((nodes - 1) / (*full.nodes_per_switch * *full.switches_per_group) + 1);
  return std::make_shared<Dragonfly>(full, nodes);
}

}  // namespace hopcast
