#include "models/observers/flow_observer.hpp"

namespace hopcast {

Time FlowObserver::on_the_wire(const Flow& flow) const {
  Time slowest;
  for (const LinkId link : flow.route) {
    slowest = std::max(slowest, flow.costs.time_on(links_[link]));
  }
  return slowest * flow.lanes;  // the parts of one message share their NIC
}

Action FlowObserver::observe(const Flow& flow, Action delivered) {
  if (const Transfer* transfer = flow.transfer; observers_.log && transfer != nullptr) {
    const Timeline::Flight flight{transfer->source, transfer->destination, transfer->rail, transfer->phase,
                                  flow.size,        simulator_.now()};
    delivered = Action::of<&FlowObserver::arrived>(this, simulator_.pool().make(Logged{flight, delivered}));
  }
  if (!observers_.trail) {
    return delivered;
  }
  Causes alone = only(Cause::bandwidth, on_the_wire(flow));
  Time& latency = alone.at(static_cast<std::size_t>(Cause::latency)) = flow.costs.latency;
  for (const LinkId link : flow.route) {
    latency += flow.is_tree ? Time() : links_[link].latency;
  }
  observers_.trail->sends();
  book(flow);
  return observers_.trail->after(alone, Cause::queueing, with_hop(flow, latency, delivered));
}

void FlowObserver::book(const Flow& flow) {
  const std::vector<RankId>& job_ends = observers_.trail->job_ends;
  const std::size_t job = flow.transfer == nullptr
                              ? 0
                              : std::ranges::upper_bound(job_ends, flow.transfer->source) - job_ends.begin();
  for (const LinkId link : flow.route) {
    const Time work = flow.costs.time_on(links_[link]);
    Demand& demand = demands_[link];
    demand = {demand.total + work, std::max(demand.free_at, simulator_.now()) + work};
    std::vector<Bytes>& bytes = observers_.trail->record.bytes_by_job[link];
    bytes.resize(std::max(bytes.size(), job + 1));
    bytes[job] += flow.size;
  }
}

Action FlowObserver::with_hop(const Flow& flow, Time latency, Action next) {
  const std::vector<RankId>& job_ends = observers_.trail->job_ends;
  if (flow.transfer == nullptr || flow.route.empty() || job_ends.empty() ||
      flow.transfer->source >= job_ends.front()) {
    return next;
  }
  Crossing& crossing = simulator_.pool().make(Crossing{.hop = {.source = flow.transfer->source,
                                                               .destination = flow.transfer->destination,
                                                               .start = simulator_.now()},
                                                       .next = next});
  Time slowest;
  Time second;
  for (const LinkId link : flow.route.first(std::min(flow.route.size(), Crossing::most_links))) {
    const Time own = flow.costs.time_on(links_[link]);
    second = std::max(second, std::min(slowest, own));
    slowest = std::max(slowest, own);
    crossing.links.at(crossing.count++) = {link, demands_[link].free_at - demands_[link].total};
  }
  crossing.inevitable = latency + second * flow.lanes;
  return Action::of<&FlowObserver::crossed>(this, crossing);
}

/// The engines do not say which link has held a flow up. We take that with the most work ahead of it and
/// beside it.
void FlowObserver::crossed(Crossing& crossing) {
  PathHop hop = crossing.hop;
  hop.link = std::ranges::max(std::span(crossing.links).first(crossing.count), {}, [this](const auto& each) {
               return each.second + demands_[each.first].total;
             }).first;
  hop.end = simulator_.now();
  hop.added = std::max(hop.end - hop.start - crossing.inevitable, Time());
  observers_.trail->add_hop(hop);
  const Action next = crossing.next;
  simulator_.pool().recycle(crossing);
  next();
}

Action FlowObserver::observe_departure(const Flow& flow, Action departed) {
  return observers_.trail ? observers_.trail->after(only(Cause::bandwidth, on_the_wire(flow)),
                                                    Cause::queueing, with_hop(flow, Time(), departed))
                          : departed;
}

void FlowObserver::arrived(Logged& logged) {
  const Action delivered = logged.delivered;
  logged.flight.end = simulator_.now();
  observers_.log->add(logged.flight);
  simulator_.pool().recycle(logged);
  delivered();
}

}  // namespace hopcast
