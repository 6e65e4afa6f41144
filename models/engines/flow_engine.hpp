#pragma once

#include <list>

#include "models/engines/engine.hpp"
#include "models/engines/flow_solver.hpp"

namespace hopcast {

/// Treats messages as fluids that share links fairly, and adds their latency afterwards.
///
/// g stays outside the solver. A NIC starts a message no sooner than g after a long one has ended, or after a
/// short one would have on an idle network. It hands over arrivals at least g apart.
class FlowEngine final : public Engine {
 public:
  /// The links' capacities are those that a long message sees.
  FlowEngine(Simulator& simulator, const Links& links);

  void start_short(const Flow& flow, Action delivered) override;
  void start_long(const Flow& flow, Action departed, Action delivered) override;

 private:
  struct Stream {
    Route route;
    Bytes size;
    FlowCosts costs;
    Time latency;
    Action delivered;
    std::optional<Action> departed;  // none for a short one
    LinkId sender = 0;
    LinkId receiver = 0;
    std::list<Stream>::iterator place;
  };

  Stream& make_stream(const Flow& flow, Action delivered);
  void begin_when_ready(Stream& stream);
  void begin(Stream& stream);
  void end(Stream& stream);

  Simulator& simulator_;
  const Links& links_;
  std::vector<double> capacities_;
  FlowSolver solver_;
  std::list<Stream> streams_;
  std::vector<Time> ready_at_;  // for the NICs' links
};

}  // namespace hopcast
