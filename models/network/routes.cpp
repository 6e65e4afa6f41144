#include "models/network/routes.hpp"

#include <unordered_set>

#include "sim/kernel/intrusive_hash.hpp"

namespace hopcast {

Routes::Routes(const Simulator& simulator, const Machine& machine, const Links& links)
    : simulator_(simulator), machine_(machine), links_(links) {
  routers_.reserve(machine.site_count());
  for (int site = 0; site < machine.site_count(); ++site) {
    const ClusterLinks& own = links.of_site(site);
    const Routing routing = machine.cluster(site).routing;
    const bool is_left_to_engine = machine.engine == EngineKind::packet && chooses_for_each_packet(routing);
    routers_.emplace_back(
        own.fabric(), is_left_to_engine ? Routing::ecmp : routing, machine.seed,
        [this, first = own.first_link()](std::span<const LinkId> path) { return delay(path, first); });
  }
  booked_until_.resize(std::ranges::any_of(routers_, &Router::adapts) ? links.size() : 0);
}

FlowCosts Routes::costs(const Transfer& whole, Bytes part, bool last) const {
  const Bytes payload = last ? after_first_byte(part) : part;
  if (machine_.crosses_sites(whole.source, whole.destination)) [[unlikely]] {
    return wide_costs(whole, payload, last);
  }
  const Cluster& cluster = machine_.cluster_of(whole.source);
  const Wire& wire = cluster.link;
  const LogGP& loggp = whole.is_bare ? cluster.loggp.ranges.back()
                                     : cluster.loggp.at(std::max(whole.size, whole.eager), whole.rendezvous);
  const Time latency = whole.is_bare
                           ? cluster.loggp.control().latency
                           : loggp.latency_for(std::max({whole.size, whole.eager, whole.rendezvous}));
  const Bytes wire_size = payload + wire.header * (part <= wire.mtu ? 1 : part.in_whole(wire.mtu));
  return {wire_size, loggp.gap_per_byte.value_or(Rate()).time_for(wire.rate ? payload : wire_size),
          last ? loggp.gap : Time(), latency - left_out_};
}

const FlowCosts& Routes::known_costs(const Transfer& transfer) {
  KnownCosts& known = known_[fibonacci_hash(transfer.size.count(), known_bits)];
  if (known.size != transfer.size || known.rendezvous != transfer.rendezvous ||
      known.eager != transfer.eager || known.is_bare != transfer.is_bare || machine_.names_sites())
      [[unlikely]] {
    known = {transfer.size, transfer.rendezvous, transfer.eager, transfer.is_bare, costs(transfer)};
  }
  return known.costs;
}

/// Each site has one of the two NICs, and so half of its L.
FlowCosts Routes::wide_costs(const Transfer& whole, Bytes payload, bool last) const {
  const LogGP& near = machine_.cluster_of(whole.source).loggp.control();
  const LogGP& far = machine_.cluster_of(whole.destination).loggp.control();
  return {payload, FlowCosts::by_goodput, last ? near.gap : Time(), (near.latency + far.latency) / 2};
}

Time Routes::delay(std::span<const LinkId> path, LinkId first_link) const {
  Time sum;
  for (const LinkId own : path) {
    const LinkId link = first_link + own;
    sum += std::max(booked_until_[link] - simulator_.now(), Time()) + routed_.time_on(links_[link]) +
           links_[link].latency;
  }
  return sum;
}

/// Appends the links from memory to memory.
[[gnu::always_inline]] inline bool Routes::find_within(int site, RouteRequest request) {
  const ClusterLinks& own = links_.of_site(site);
  request.rail = own.fabric().working_rail(request.source, request.destination, request.rail);
  if (own.has_buses()) {
    route_.push_back(own.bus_to_nic(request.source, request.rail));
  }
  const std::size_t first = route_.size();
  const bool had_choice = routers_[site].route(request, route_);
  for (std::size_t hop = first; site > 0 && hop < route_.size(); ++hop) {
    route_[hop] += own.first_link();
  }
  if (own.has_buses()) {
    route_.push_back(own.bus_to_memory(request.destination, request.rail_at_destination()));
  }
  return had_choice;
}

[[gnu::noinline]] void Routes::find_across(const Transfer& transfer) {
  const int from = machine_.site_of(transfer.source);
  const int to = machine_.site_of(transfer.destination);
  const int source = machine_.node_in_site(transfer.source);
  const int destination = machine_.node_in_site(transfer.destination);
  const auto links_at_node = [this](int site) { return links_.of_site(site).has_buses() ? 2 : 1; };

  // Static routes go by the destination, which would send all of a site's traffic over one spine.
  routers_[from].pin_to(routers_[from].adapts() ? std::nullopt : std::optional(source));
  find_within(from, {source, machine_.sites[from].gateway, transfer.rail, transfer.connection()});
  routers_[from].pin_to(std::nullopt);
  route_.resize(route_.size() - links_at_node(from));

  route_.insert(route_.end(), {links_.out_of(from), links_.between(from, to), links_.into(to)});
  const auto outside = std::ssize(route_);
  find_within(to, {machine_.sites[to].gateway, destination, transfer.rail, transfer.connection()});
  route_.erase(route_.begin() + outside, route_.begin() + outside + links_at_node(to));
}

[[gnu::always_inline]] inline bool Routes::find(const Transfer& transfer) {
  route_.clear();
  if (machine_.crosses_sites(transfer.source, transfer.destination)) [[unlikely]] {
    find_across(transfer);
    return false;
  }
  const int site = machine_.site_of(transfer.source);
  const int first = machine_.first_node(site);
  return find_within(
      site, {machine_.node_of(transfer.source) - first, machine_.node_of(transfer.destination) - first,
             transfer.rail, transfer.connection(), transfer.arrival_rail});
}

Flow Routes::flow(const Transfer& transfer, const FlowCosts& costs) {
  const bool adapts = !booked_until_.empty();
  if (adapts) {
    routed_ = costs.copy();
  }
  find(transfer);
  if (adapts) {
    for (const LinkId link : route_) {
      booked_until_[link] = std::max(booked_until_[link], simulator_.now()) + costs.time_on(links_[link]);
    }
  }
  return {route_, transfer.size, costs.copy(), &transfer};
}

bool Routes::spreads(const Transfer& transfer) {
  return routers_[machine_.site_of(transfer.source)].adapts() && find(transfer);
}

std::span<const LinkId> Routes::between_nodes(int site, int source, int destination) {
  route_.clear();
  find_within(site, {source, destination});
  return route_;
}

std::vector<Route> Routes::branches(RankId source, std::span<const RankId> members) {
  std::vector<Route> routes;
  Router& router = routers_[machine_.site_of(source)];
  router.pin_to(machine_.node_in_site(source));
  for (const RankId member : members) {
    find({source, member});
    routes.push_back(route_);
  }
  router.pin_to(std::nullopt);
  return routes;
}

Flow Routes::tree(RankId source, std::span<const RankId> members, Bytes size) {
  Flow flow{{}, size, costs(Transfer{source, source, size}), nullptr, true};
  Time longest;
  tree_.clear();
  std::unordered_set<LinkId> used;
  for (const Route& branch : branches(source, members)) {
    longest = std::max(longest, latency({branch, size, flow.costs}));
    std::ranges::copy_if(branch, std::back_inserter(tree_),
                         [&](LinkId link) { return used.insert(link).second; });
  }
  flow.route = tree_;
  flow.costs.latency = longest;
  return flow;
}

Time Routes::latency(const Flow& flow) const {
  Time sum = flow.costs.latency;
  for (const LinkId link : flow.route) {
    sum += links_[link].latency;
  }
  return sum;
}

Time Routes::way_back(const Transfer& transfer, std::span<const LinkId> route) const {
  const Time there = latency({route, Bytes(), costs(transfer.answer())});
  const int from = machine_.site_of(transfer.source);
  const int to = machine_.site_of(transfer.destination);
  return from == to ? there
                    : there - machine_.wide_link(from, to).latency + machine_.wide_link(to, from).latency;
}

double Routes::bandwidth(RankId source, RankId destination, int rail) const {
  const int site = machine_.site_of(source);
  const Cluster& cluster = machine_.cluster(site);
  const ClusterLinks& own = links_.of_site(site);
  const int from = machine_.node_in_site(source);
  const int to = machine_.node_of(destination) - machine_.first_node(site);
  if (own.fabric().working_rail(from, to, rail) != rail) {
    return 0;
  }
  const FlowCosts sample =
      costs(source, std::min(mebibytes(1), cluster.loggp.ranges.back().up_to.value_or(Bytes::max())));
  const bool own_bus = own.has_buses() && !cluster.node.bus->shared;
  const Time time = std::max({own_bus ? sample.time_on(links_[own.bus_to_nic(from, rail)]) : Time(),
                              sample.time_on(links_[own.leaving(from, rail)]),
                              sample.time_on(links_[own.leaving(to, rail)]), Time(1)});
  return 1 / time.seconds();
}

}  // namespace hopcast
