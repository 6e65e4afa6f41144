#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "sim/units/quantities.hpp"

namespace hopcast {

constexpr std::int64_t most_cables = 1 << 26;

using CableId = std::uint32_t;
/// One direction of a cable.
using LinkId = std::uint32_t;
using Route = std::vector<LinkId>;

/// The link from the cable's `from` to its `to`.
constexpr LinkId forward(CableId cable) { return 2 * cable; }
constexpr LinkId backward(CableId cable) { return 2 * cable + 1; }
constexpr CableId cable_of(LinkId link) { return link / 2; }

struct Cable {
  int from;  ///< A node if `at_node`, and otherwise a switch
  int to;    ///< A switch
  bool at_node = false;
  /// The cable's own rate. If absent, the machine's applies.
  std::optional<Rate> rate;
  /// The latency beyond that of a short cable.
  Time latency;
  /// The topology file marks the cable as down.
  bool down = false;
  /// It joins two groups of a dragonfly.
  bool is_global = false;
};

/// One number that makes every choice on a path: each choice takes its next digit, in the base of the
/// options.
class Selector {
 public:
  explicit Selector(std::uint64_t digits) : digits_(digits) {}

  int choose(int options) {
    const auto choice = static_cast<int>(digits_ % options);
    digits_ /= options;
    paths_ *= options;
    return choice;
  }
  /// How many paths the choices so far could have taken.
  double paths() const { return paths_; }

 private:
  std::uint64_t digits_;
  double paths_ = 1;
};

enum class Routing : std::uint8_t {
  fixed,  ///< The wiring's own static routing, such as destination-mod-k on a fat tree
  ecmp,
  adaptive,
  ugal,
  destination_mod_k,
  minimal,
  dimension_order,
  balanced,
  spray,
};

/// Whether two packets of one connection may take different routes.
constexpr bool chooses_for_each_packet(Routing routing) {
  return routing == Routing::adaptive || routing == Routing::ugal || routing == Routing::spray;
}

/// Nodes, switches and the cables between them. Nodes never pass traffic on.
class Wiring {
 public:
  Wiring() = default;
  Wiring(const Wiring&) = delete;
  Wiring& operator=(const Wiring&) = delete;
  virtual ~Wiring() = default;

  virtual int nodes() const = 0;
  virtual int switches() const = 0;
  virtual CableId cables() const = 0;
  /// Visits the cables in the order of their ids. The nodes' cables come first, node by node.
  virtual void for_each_cable(const std::function<void(const Cable&)>& visit) const = 0;

  virtual int adapters(int /*node*/) const { return 1; }
  virtual CableId adapter(int node, int /*index*/) const { return node; }

  virtual std::string node_name(int node) const;
  virtual std::string switch_name(int index) const = 0;

  /// The wiring's static routing. A `balanced` wiring has no `path` of its own, and is routed on its graph.
  virtual Routing own_routing() const = 0;
  /// The number by which `path`, `detour` and `static_digits` know a node's adapter. With one, it is the
  /// node's.
  virtual int port(int node, int /*index*/) const { return node; }
  /// Appends the links between the switches of two nodes.
  virtual void path(int /*source*/, int /*destination*/, Selector& /*selector*/, Route& /*route*/) const {}
  /// The digits that make `path` the static route.
  virtual std::uint64_t static_digits(int destination) const { return destination; }
  /// Like `path`, but by a non-minimal route if the wiring has any.
  virtual void detour(int source, int destination, Selector& selector, Route& route) const {
    path(source, destination, selector, route);
  }

  /// The oversubscription of a shape whose narrowest point is not at the leaves; otherwise none.
  virtual std::optional<double> oversubscription(Rate /*usual_rate*/) const { return std::nullopt; }
};

/// Finds nodes and switches by the names that users give them.
class Directory {
 public:
  struct Entry {
    int index;
    bool is_node;
    friend auto operator<=>(Entry, Entry) = default;
  };

  explicit Directory(const Wiring& wiring);

  /// Letter case matters only between names that differ in nothing else. Throws InputError.
  Entry find(const std::string& name) const;

 private:
  std::vector<std::string> names_;
  int nodes_;
  std::unordered_multimap<std::string, int> by_lower_case_;
};

/// Returns `count`, or throws InputError if that many cables are past the limit.
CableId checked_cables(double count);

}  // namespace hopcast
