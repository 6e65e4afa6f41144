#include "models/engines/flow_engine.hpp"

#include <algorithm>
#include <cmath>

namespace hopcast {
namespace {

/// A unit is what the fastest link carries in a picosecond.
std::vector<double> capacities_of(const Links& links) {
  const auto cost = [&links](LinkId link) { return links[link].goodput.picoseconds_per_byte(); };
  double least = std::numeric_limits<double>::max();
  for (LinkId link = 0; link < links.size(); ++link) {
    least = cost(link) > 0 ? std::min(least, cost(link)) : least;
  }
  std::vector<double> capacities(links.size());
  for (LinkId link = 0; link < links.size(); ++link) {
    capacities[link] = 1e12 * (least / std::max(cost(link), least));
  }
  return capacities;
}

}  // namespace

FlowEngine::FlowEngine(Simulator& simulator, const Links& links)
    : simulator_(simulator),
      links_(links),
      capacities_(capacities_of(links)),
      solver_(simulator, capacities_),
      ready_at_(links.size()) {}

FlowEngine::Stream& FlowEngine::make_stream(const Flow& flow, Action delivered) {
  Stream& stream = streams_.emplace_front(
      Stream{{flow.route.begin(), flow.route.end()}, flow.size, flow.costs, flow.costs.latency, delivered});
  stream.place = streams_.begin();
  const auto at_nic = [this](LinkId link) { return links_[link].at_nic; };
  const auto first_nic = std::ranges::find_if(flow.route, at_nic);
  stream.receiver = stream.sender = first_nic == flow.route.end() ? flow.route.front() : *first_nic;
  for (const LinkId link : flow.route) {
    stream.latency += flow.is_tree ? Time() : links_[link].latency;
    stream.receiver = at_nic(link) ? link : stream.receiver;
  }
  return stream;
}

void FlowEngine::start_short(const Flow& flow, Action delivered) {
  Stream& stream = make_stream(flow, delivered);
  Time& ready_at = ready_at_[stream.sender];
  begin_when_ready(stream);
  ready_at =
      std::max(ready_at, simulator_.now()) + flow.costs.time_on(links_[stream.sender]) + flow.costs.gap;
}

void FlowEngine::start_long(const Flow& flow, Action departed, Action delivered) {
  Stream& stream = make_stream(flow, delivered);
  stream.departed = departed;
  begin_when_ready(stream);
}

void FlowEngine::begin_when_ready(Stream& stream) {
  simulator_.at(std::max(simulator_.now(), ready_at_[stream.sender]),
                Action::of<&FlowEngine::begin>(this, stream));
}

/// The amount is such that the flow alone takes its exact time, whatever its size range.
void FlowEngine::begin(Stream& stream) {
  Time alone;
  double narrowest = 1e12;
  Route shared;
  for (const LinkId link : stream.route) {
    if (const Time time = stream.costs.time_on(links_[link]);
        time > Time()) {  // an unlimited link is no bottleneck
      alone = std::max(alone, time);
      narrowest = std::min(narrowest, capacities_[link]);
      shared.push_back(link);
    }
  }
  const std::int64_t units = std::llround(alone.seconds() * narrowest);
  units == 0 ? end(stream) : solver_.start(shared, units, Action::of<&FlowEngine::end>(this, stream));
}

void FlowEngine::end(Stream& stream) {
  for (std::size_t hop = 0; measures() && hop < stream.route.size(); ++hop) {
    record(stream.route[hop], {stream.size, stream.costs.time_on(links_[stream.route[hop]])});
  }
  const Time handed_over = std::max(simulator_.now(), ready_at_[stream.receiver]);
  ready_at_[stream.receiver] = handed_over + stream.costs.gap;
  if (stream.departed) {
    ready_at_[stream.sender] = std::max(ready_at_[stream.sender], simulator_.now() + stream.costs.gap);
    simulator_.after(Time(), *stream.departed);
  }
  simulator_.at(handed_over + stream.latency, stream.delivered);
  streams_.erase(stream.place);
}

}  // namespace hopcast
