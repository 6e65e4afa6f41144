#pragma once

#include "sim/kernel/random.hpp"
#include "topologies/routing/balanced_routes.hpp"
#include "topologies/routing/shortest_paths.hpp"
#include "topologies/shapes/fabric.hpp"

namespace hopcast {

struct RouteRequest {
  int source;  ///< A node, as is `destination`
  int destination;
  int rail = 0;  ///< A rail that joins them; see Fabric::working_rail
  /// Requests with the same `flow` take the same ECMP route.
  std::uint64_t flow = 0;
  /// The destination's rail, if it is another in the same plane; otherwise -1.
  int arrival_rail = -1;

  int rail_at_destination() const { return arrival_rail < 0 ? rail : arrival_rail; }
};

/// Chooses routes for one run. A whole route is chosen when the message starts.
class Router {
 public:
  /// How long a message would take over these links between switches, with what they hold already.
  using Delay = std::function<Time(std::span<const LinkId>)>;

  /// Throws InputError if the routing does not suit the fabric. Only adaptive routing calls `delay`.
  Router(const Fabric& fabric, Routing routing, std::uint64_t seed, Delay delay = {});

  /// Without packets, spraying is taken as adaptive routing over the shortest routes.
  bool adapts() const { return chooses_for_each_packet(routing_); }

  /// While a node is given, every route makes the choices of the static route to it. The routes from one
  /// source then form a tree.
  void pin_to(std::optional<int> node) { pinned_ = node; }

  /// Appends every link from node to node, and returns whether there was a choice of routes.
  [[gnu::always_inline]] bool route(const RouteRequest& request, Route& route) {
    const CableId first_cable = fabric_.plane_of(request.rail) * fabric_.cables_in_plane();
    route.push_back(forward(first_cable + adapter(request.source, request.rail)));
    const bool had_choice = !has_one_switch_ && cross_switches(request, forward(first_cable), route);
    route.push_back(backward(first_cable + adapter(request.destination, request.rail_at_destination())));
    return had_choice;
  }

 private:
  enum class Way : std::uint8_t { shortest, detour };

  CableId adapter(int node, int rail) const {
    return has_one_cable_a_node_ ? node : wiring_.adapter(node, rail);
  }
  int port(int node, int rail) const { return has_one_cable_a_node_ ? node : wiring_.port(node, rail); }
  double candidate(const RouteRequest& request, std::uint64_t digits, Way way, Route& path);
  bool cross_switches(const RouteRequest& request, LinkId first_link, Route& route);
  double adapt(const RouteRequest& request);
  bool works(const Route& path, int plane) const;

  const Fabric& fabric_;
  const Wiring& wiring_;
  Routing routing_;
  bool regular_;
  /// With one switch, the nodes' own cables are the whole route.
  bool has_one_switch_;
  bool has_one_cable_a_node_;
  std::uint64_t salt_;
  RandomStream random_;
  Delay delay_;
  // One for each plane that needs it.
  std::vector<std::optional<ShortestPaths>> searches_;
  std::vector<std::optional<BalancedRoutes>> tables_;
  std::optional<int> pinned_;
  Route path_;
  Route tried_;
};

/// Throws InputError if `routing` belongs to another topology.
void check_routing(const Wiring& wiring, Routing routing);

}  // namespace hopcast
