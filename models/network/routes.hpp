#pragma once

#include <array>
#include <vector>

#include "models/engines/engine.hpp"
#include "models/network/transfer.hpp"
#include "sim/kernel/simulator.hpp"
#include "topologies/routing/router.hpp"

namespace hopcast {

/// Makes flows of transfers: it gives each its LogGP costs, and its links from memory to memory.
///
/// Adaptive routing goes by the time booked on each link by the flows routed so far. That needs no word from
/// the engine. The packet engine adapts by itself, and gets an ECMP route in place of an adaptive one.
///
/// A route between sites goes to the switch of the gateway, over the uplink, the wide-area link and the other
/// site's uplink, and on from that site's gateway.
class Routes {
 public:
  Routes(const Simulator& simulator, const Machine& machine, const Links& links);

  /// Takes a part of L out of the costs within a site, because the caller adds it.
  void leave_out(Time latency) { left_out_ = latency; }

  /// The costs of `part` bytes of a transfer. Only its last part pays the gap.
  FlowCosts costs(const Transfer& whole, Bytes part, bool last) const;
  FlowCosts costs(const Transfer& transfer) const { return costs(transfer, transfer.size, true); }
  /// The costs of a message within a rank's site that no core copies.
  FlowCosts costs(RankId rank, Bytes size) const { return costs({rank, rank, size, 0, size}); }

  /// Routes a transfer. The flow's route is valid until the next call.
  Flow flow(const Transfer& transfer, const FlowCosts& costs);
  /// Routes a whole transfer.
  Flow flow(const Transfer& transfer) { return flow(transfer, known_costs(transfer)); }
  /// A multicast flow over the union of the routes to every member's node.
  Flow tree(RankId source, std::span<const RankId> members, Bytes size);

  /// The routes of that tree, one for each member.
  std::vector<Route> branches(RankId source, std::span<const RankId> members);
  /// A route between two nodes of a site, which is valid until the next call.
  std::span<const LinkId> between_nodes(int site, int source, int destination);

  /// Whether a long message gains by being routed in parts.
  bool spreads(const Transfer& transfer);
  Time latency(const Flow& flow) const;
  /// How long the acknowledgement of a transfer with this route takes.
  Time way_back(const Transfer& transfer, std::span<const LinkId> route) const;
  /// A rail's relative bandwidth for a long message within a site, set by the slowest of its two NICs and
  /// their own buses; 0 if the rail does not join the ranks.
  double bandwidth(RankId source, RankId destination, int rail) const;

 private:
  /// The costs of the whole transfers of one kind. A run has few kinds at a time.
  struct KnownCosts {
    Bytes size{-1};
    Bytes rendezvous;
    Bytes eager;
    bool is_bare = false;
    FlowCosts costs;
  };
  static constexpr int known_bits = 4;

  const FlowCosts& known_costs(const Transfer& transfer);
  FlowCosts wide_costs(const Transfer& whole, Bytes payload, bool last) const;
  bool find(const Transfer& transfer);
  bool find_within(int site, RouteRequest request);
  void find_across(const Transfer& transfer);
  Time delay(std::span<const LinkId> path, LinkId first_link) const;

  const Simulator& simulator_;
  const Machine& machine_;
  const Links& links_;
  Time left_out_;
  std::vector<Router> routers_;  // for each site
  std::vector<Time> booked_until_;
  FlowCosts routed_;  // of the flow for which the router is at work
  std::array<KnownCosts, 1 << known_bits> known_;
  Route route_;
  Route tree_;
};

}  // namespace hopcast
