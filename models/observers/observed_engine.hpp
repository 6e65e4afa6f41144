#pragma once

#include "models/engines/engine.hpp"
#include "models/observers/observers.hpp"

namespace hopcast {

/// Passes flows on to an engine, and tells the observers. A flow's time beyond that on idle links is
/// queueing.
class ObservedEngine final : public Engine {
 public:
  ObservedEngine(Simulator& simulator, const Links& links, Observers& observers, Engine& engine)
      : simulator_(simulator), links_(links), observers_(observers), engine_(engine) {}

  void start_short(const Flow& flow, Action delivered) override {
    engine_.start_short(flow, observe(flow, delivered));
  }
  void start_long(const Flow& flow, Action departed, Action delivered) override;
  Time wait_on(std::span<const LinkId> route) const override { return engine_.wait_on(route); }

 private:
  struct Logged {
    Timeline::Flight flight;
    Action delivered;
  };

  Time on_the_wire(const Flow& flow) const;
  Action observe(const Flow& flow, Action delivered);
  void arrived(Logged& logged);

  Simulator& simulator_;
  const Links& links_;
  Observers& observers_;
  Engine& engine_;
};

}  // namespace hopcast
