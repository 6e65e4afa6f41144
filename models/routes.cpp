#include "models/routes.hpp"

#include <unordered_set>

namespace hopcast {

Routes::Routes(const Simulator& simulator, const Machine& machine, const Links& links)
    : simulator_(simulator),
      machine_(machine),
      links_(links),
      router_(links.fabric(), machine.routing, machine.seed,
              [this](std::span<const LinkId> path) { return delay(path); }),
      booked_until_(router_.adapts() ? links.size() : 0) {}

FlowCosts Routes::costs(const Transfer& whole, Bytes part, bool last) const {
  const Wire& wire = machine_.link;
  const LogGP& loggp = machine_.loggp.at(std::max(whole.size, whole.eager), whole.rendezvous);
  const Bytes payload = last ? after_first_byte(part) : part;
  const Bytes wire_size = payload + wire.header * (part <= wire.mtu ? 1 : part.in_whole(wire.mtu));
  return {wire_size, loggp.gap_per_byte.value_or(Rate()).time_for(wire.rate ? payload : wire_size),
          last ? loggp.gap : Time(),
          loggp.latency_for(std::max({whole.size, whole.eager, whole.rendezvous}))};
}

Time Routes::delay(std::span<const LinkId> path) const {
  Time sum;
  for (const LinkId link : path) {
    sum += std::max(booked_until_[link] - simulator_.now(), Time()) + routed_.time_on(links_[link]) +
           links_[link].latency;
  }
  return sum;
}

inline bool Routes::find(const Transfer& transfer) {
  const int source = machine_.node_of(transfer.source);
  const int destination = machine_.node_of(transfer.destination);
  const int rail = links_.fabric().working_rail(source, destination, transfer.rail);
  route_.clear();
  if (links_.has_buses()) {
    route_.push_back(links_.bus_to_nic(source, rail));
  }
  const bool had_choice = router_.route({source, destination, rail, transfer.connection()}, route_);
  if (links_.has_buses()) {
    route_.push_back(links_.bus_to_memory(destination, rail));
  }
  return had_choice;
}

Flow Routes::flow(const Transfer& transfer, const FlowCosts& costs) {
  routed_ = costs;
  find(transfer);
  if (router_.adapts()) {
    for (const LinkId link : route_) {
      booked_until_[link] = std::max(booked_until_[link], simulator_.now()) + costs.time_on(links_[link]);
    }
  }
  return {route_, transfer.size, costs};
}

bool Routes::spreads(const Transfer& transfer) { return router_.adapts() && find(transfer); }

Flow Routes::tree(RankId source, std::span<const RankId> members, Bytes size) {
  Flow flow{{}, size, costs(Transfer{.size = size}), true};
  Time longest;
  tree_.clear();
  std::unordered_set<LinkId> used;
  router_.pin_to(machine_.node_of(source));
  for (const RankId member : members) {
    find({source, member, size});
    longest = std::max(longest, latency({route_, size, flow.costs}));
    std::ranges::copy_if(route_, std::back_inserter(tree_),
                         [&](LinkId link) { return used.insert(link).second; });
  }
  router_.pin_to(std::nullopt);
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

double Routes::bandwidth(RankId source, RankId destination, int rail) const {
  const int from = machine_.node_of(source);
  const int to = machine_.node_of(destination);
  if (links_.fabric().working_rail(from, to, rail) != rail) {
    return 0;
  }
  const Bytes size = std::min(mebibytes(1), machine_.loggp.ranges.back().up_to.value_or(Bytes::max()));
  const bool own_bus = links_.has_buses() && !machine_.node.bus->shared;
  const Time time = std::max({own_bus ? costs(size).time_on(links_[links_.bus_to_nic(from, rail)]) : Time(),
                              costs(size).time_on(links_[links_.leaving(from, rail)]),
                              costs(size).time_on(links_[links_.leaving(to, rail)]), Time(1)});
  return 1 / time.seconds();
}

}  // namespace hopcast
