#include "scenarios/traces/otf2_probes.hpp"

#include <algorithm>

namespace hopcast {

void Otf2Probes::found_something(std::int64_t step) {
  recorder_.note(
      "the trace does not say what a probe found, so it waits for the message of the next receive");
  unknown_.push_back(step);
}

void Otf2Probes::received(std::int64_t number, const TraceStep& receive, Steps own) {
  if (receive.kind != TraceStep::Kind::receive) {
    return;
  }
  if (const auto same = found_.find({receive.peer, receive.tag}); same != found_.end()) {
    Steps& steps = same->second;
    const auto later = std::ranges::upper_bound(steps, number);
    own.insert(own.end(), steps.begin(), later);
    steps.erase(steps.begin(), later);
    if (steps.empty()) {
      found_.erase(same);
    }
  }
  for (const std::int64_t step : own) {
    recorder_.replace(
        rank_, step,
        {.kind = TraceStep::Kind::probe, .group = receive.group, .peer = receive.peer, .tag = receive.tag});
  }
}

}  // namespace hopcast
