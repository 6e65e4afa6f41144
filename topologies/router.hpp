#pragma once

#include "sim/random.hpp"
#include "topologies/balanced_routes.hpp"
#include "topologies/fabric.hpp"
#include "topologies/shortest_paths.hpp"

namespace hopcast {

struct Journey {
  int source;  ///< A node
  int destination;
  int rail = 0;  ///< One that joins them; see Fabric::working_rail
  /// Journeys of one flow take the same ECMP route.
  std::uint64_t flow = 0;
};

/// Chooses routes for one run. A whole route is chosen when the message starts.
class Router {
 public:
  /// How long a message would take over these links between switches, with what they hold already.
  using Delay = std::function<Time(std::span<const LinkId>)>;

  /// Throws InputError if the routing does not suit the fabric. Only adaptive routing calls `delay`.
  Router(const Fabric& fabric, Routing routing, std::uint64_t seed, Delay delay = {});

  bool adapts() const { return routing_ == Routing::adaptive || routing_ == Routing::ugal; }

  /// While a node is given, every route makes the choices of the static route to it. Routes from one source
  /// then
  /// form a tree.
  void pin_to(std::optional<int> node) { pinned_ = node; }

  /// Appends every link from node to node, and returns whether there was a choice of routes.
  bool route(const Journey& journey, Route& route);

 private:
  enum class Way : std::uint8_t { shortest, detour };

  double candidate(const Journey& journey, std::uint64_t digits, Way way, Route& path);
  double adapt(const Journey& journey);
  bool works(const Route& path, int plane) const;

  const Fabric& fabric_;
  const Wiring& wiring_;
  Routing routing_;
  bool regular_;
  std::uint64_t salt_;
  RandomStream random_;
  Delay delay_;
  // For each plane, where they are needed.
  std::vector<std::optional<ShortestPaths>> searches_;
  std::vector<std::optional<BalancedRoutes>> tables_;
  std::optional<int> pinned_;
  Route path_;
  Route tried_;
};

/// Throws InputError if `routing` belongs to another topology.
void check_routing(const Wiring& wiring, Routing routing);

}  // namespace hopcast
