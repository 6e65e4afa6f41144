#include "models/network/network.hpp"

#include "models/engines/flow_engine.hpp"
#include "models/engines/native_engine.hpp"
#include "models/observers/observed_engine.hpp"

namespace hopcast {
namespace {

std::unique_ptr<Engine> make_engine(Simulator& simulator, const Machine& machine, const Links& links) {
  if (machine.engine == EngineKind::native) {
    return std::make_unique<NativeEngine>(simulator, links, machine.chunk);
  }
  return std::make_unique<FlowEngine>(simulator, links);
}

}  // namespace

Network::Network(Simulator& simulator, const Machine& machine, Observers* observers)
    : machine_(machine),
      links_(machine),
      routes_(simulator, machine, links_),
      engine_(make_engine(simulator, machine, links_)),
      observed_(observers != nullptr && observers->any()
                    ? std::make_unique<ObservedEngine>(simulator, links_, *observers, *engine_)
                    : nullptr),
      front_(observed_ ? *observed_ : *engine_),
      connections_(simulator, machine, routes_, front_) {}

void Network::send(const Transfer& transfer, Action delivered) {
  if (transfer.size <= machine_.chunk && machine_.has_rdma(transfer.source, transfer.destination)) {
    front_.start_short(routes_.flow(transfer, routes_.costs(transfer)), delivered);
  } else {
    connections_.send(transfer, delivered);
  }
}

void Network::multicast(RankId source, std::span<const RankId> members, Bytes size, Action delivered) {
  const Transfer transfer{source, members.front(), size};
  Flow flow = routes_.tree(source, members, size);
  flow.transfer = &transfer;
  front_.start_long(flow, Action::nothing(), delivered);
}

void Network::measure() {
  uses_.assign(links_.size(), {});
  engine_->measure(uses_);
}

}  // namespace hopcast
