#include "models/network/network.hpp"

#include "models/engines/flow_engine.hpp"
#include "models/engines/native_engine.hpp"
#include "models/network/routed_engine.hpp"

namespace hopcast {
namespace {

std::unique_ptr<NetworkEngine> make_engine(Simulator& simulator, const Machine& machine, const Links& links,
                                           Routes& routes, Observers* observers) {
  const auto routed = [&](std::unique_ptr<Engine> engine) {
    return std::make_unique<RoutedEngine>(simulator, machine, links, routes, std::move(engine), observers);
  };
  return machine.engine == EngineKind::native ? routed(std::make_unique<NativeEngine>(simulator, links))
                                              : routed(std::make_unique<FlowEngine>(simulator, links));
}

}  // namespace

Network::Network(Simulator& simulator, const Machine& machine, Observers* observers)
    : links_(machine),
      routes_(simulator, machine, links_),
      engine_(make_engine(simulator, machine, links_, routes_, observers)) {}

void Network::measure() {
  uses_.assign(links_.size(), {});
  engine_->measure(uses_);
}

}  // namespace hopcast
