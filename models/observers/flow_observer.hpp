#pragma once

#include "models/engines/engine.hpp"
#include "models/observers/observers.hpp"

namespace hopcast {

/// Tells the observers of flows. A flow's time beyond that on idle links is queueing.
class FlowObserver {
 public:
  FlowObserver(Simulator& simulator, const Links& links, Observers& observers)
      : simulator_(simulator), links_(links), observers_(observers) {}

  // Each is called as the flow starts, and returns the action to run in place of the one given.

  Action observe(const Flow& flow, Action delivered);
  Action observe_departure(const Flow& flow, Action departed);

 private:
  struct Logged {
    Timeline::Flight flight;
    Action delivered;
  };

  /// The work that flows have brought to a link: all of it, and when it would end if each were served in
  /// turn.
  struct Demand {
    Time total;
    Time free_at;
  };
  /// A flow on a chain of events, until it ends.
  struct Crossing {
    static constexpr std::size_t most_links = 16;

    PathHop hop;
    /// The time that is no link's fault: the latency, and that on the route's second slowest link.
    Time inevitable;
    /// Each link, with the work ahead of the flow's end less the link's total so far.
    std::array<std::pair<LinkId, Time>, most_links> links;
    std::size_t count = 0;
    Action next;
  };

  Time on_the_wire(const Flow& flow) const;
  void book(const Flow& flow);
  Action with_hop(const Flow& flow, Time latency, Action next);
  void crossed(Crossing& crossing);
  void arrived(Logged& logged);

  Simulator& simulator_;
  const Links& links_;
  Observers& observers_;
  std::unordered_map<LinkId, Demand> demands_;
};

}  // namespace hopcast
