#include "models/network.hpp"

#include "models/flow_engine.hpp"
#include "models/native_engine.hpp"

namespace hopcast {
namespace {

std::unique_ptr<Engine> make_engine(Simulator& simulator, const Machine& machine, const Links& links) {
  if (machine.engine == EngineKind::native) {
    return std::make_unique<NativeEngine>(simulator, links, machine.chunk);
  }
  return std::make_unique<FlowEngine>(simulator, links);
}

}  // namespace

Network::Network(Simulator& simulator, const Machine& machine)
    : machine_(machine),
      links_(machine),
      routes_(simulator, machine, links_),
      engine_(make_engine(simulator, machine, links_)),
      connections_(simulator, machine, routes_, *engine_) {}

void Network::send(const Transfer& transfer, Action delivered) {
  if (transfer.size <= machine_.chunk && machine_.has_rdma(transfer.source, transfer.destination)) {
    engine_->start_short(routes_.flow(transfer, routes_.costs(transfer)), delivered);
  } else {
    connections_.send(transfer, delivered);
  }
}

void Network::multicast(RankId source, std::span<const RankId> members, Bytes size, Action delivered) {
  engine_->start_long(routes_.tree(source, members, size), Action::nothing(), delivered);
}

void Network::measure() {
  uses_.assign(links_.size(), {});
  engine_->measure(uses_);
}

}  // namespace hopcast
