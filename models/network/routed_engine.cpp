#include "models/network/routed_engine.hpp"

#include "models/observers/observed_engine.hpp"

namespace hopcast {

RoutedEngine::RoutedEngine(Simulator& simulator, const Machine& machine, const Links& links, Routes& routes,
                           std::unique_ptr<Engine> engine, Observers* observers)
    : machine_(machine),
      routes_(routes),
      engine_(std::move(engine)),
      observed_(observers != nullptr && observers->any()
                    ? std::make_unique<ObservedEngine>(simulator, links, *observers, *engine_)
                    : nullptr),
      front_(observed_ ? *observed_ : *engine_),
      connections_(simulator, machine, routes, front_) {}

// Flattened: the calls into Routes would cost a twentieth of a message's time.
[[gnu::flatten]] void RoutedEngine::send(const Transfer& transfer, Action delivered) {
  if (transfer.size <= longest_short_flow && !transfer.is_fenced &&
      machine_.has_rdma(transfer.source, transfer.destination)) {
    front_.start_short(routes_.flow(transfer), delivered);
  } else {
    connections_.send(transfer, delivered);
  }
}

void RoutedEngine::multicast(RankId source, std::span<const RankId> members, Bytes size, Action delivered) {
  const Transfer transfer{source, members.front(), size};
  Flow flow = routes_.tree(source, members, size);
  flow.transfer = &transfer;
  front_.start_long(flow, Action::nothing(), delivered);
}

}  // namespace hopcast
