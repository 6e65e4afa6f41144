#include "models/network.hpp"

#include "models/native_engine.hpp"

namespace hopcast {
namespace {

std::uint64_t connection_of(const Transfer& transfer) {
  return static_cast<std::uint64_t>(transfer.source) << 36 |
         static_cast<std::uint64_t>(transfer.destination) << 8 | static_cast<std::uint64_t>(transfer.rail);
}

}  // namespace

Network::Network(Simulator& simulator, const Machine& machine)
    : simulator_(simulator),
      machine_(machine),
      links_(machine),
      engine_(std::make_unique<NativeEngine>(simulator, links_, machine.chunk)) {}

inline Flow Network::flow_for(const Transfer& transfer) {
  route_ = {links_.leaving(transfer.source / machine_.ranks_per_node, transfer.rail),
            links_.entering(transfer.destination / machine_.ranks_per_node, transfer.rail)};
  const Wire& wire = machine_.link;
  const Bytes size = transfer.size;
  const Bytes headers = wire.header * (size <= wire.mtu ? 1 : size.in_whole(wire.mtu));
  const LogGP& loggp = machine_.loggp.at(size);
  return {
      route_, size, {after_first_byte(size) + headers, loggp.streaming_time(size), loggp.gap, loggp.latency}};
}

void Network::send(const Transfer& transfer, Action delivered) {
  if (transfer.size <= machine_.chunk) {
    engine_->start_short(flow_for(transfer), delivered);
    return;
  }
  Fifo<LongTransfer>& connection = connections_[connection_of(transfer)];
  const bool idle = connection.empty();
  connection.push(simulator_.pool().make(LongTransfer{transfer, delivered}));
  if (idle) {
    start_long(*connection.first());
  }
}

void Network::start_long(LongTransfer& queued) {
  engine_->start_long(flow_for(queued.transfer), Action::of<&Network::long_departed>(this, queued),
                      queued.delivered);
}

void Network::long_departed(LongTransfer& queued) {
  const auto connection = connections_.find(connection_of(queued.transfer));
  simulator_.pool().recycle(connection->second.pop());
  if (connection->second.empty()) {
    connections_.erase(connection);
  } else {
    start_long(*connection->second.first());
  }
}

}  // namespace hopcast
