#include "models/connections.hpp"

namespace hopcast {
namespace {

constexpr std::int64_t most_adaptive_parts = 32;
constexpr int adaptive_lanes = 4;
/// Acknowledgements free the window in this many steps.
constexpr std::int64_t steps_in_window = 16;

}  // namespace

Connections::Connections(Simulator& simulator, const Machine& machine, Routes& routes, Engine& engine)
    : simulator_(simulator),
      routes_(routes),
      engine_(engine),
      chunk_(machine.chunk),
      window_(machine.transport == Transport::tcp ? std::optional(machine.tcp_window) : std::nullopt) {}

void Connections::send(const Transfer& transfer, Action delivered) {
  Connection& connection =
      connections_.try_emplace(transfer.connection(), Connection{transfer.connection()}).first->second;
  Queued& queued = simulator_.pool().make(Queued{transfer, delivered, transfer.size, transfer.size});
  if (transfer.size > chunk_ && routes_.spreads(transfer)) {
    queued.part_size = transfer.size.part(0, std::min(transfer.size.in_whole(chunk_), most_adaptive_parts));
    queued.lanes = adaptive_lanes;
  }
  if (window_) {
    queued.part_size = std::min(queued.part_size, window_->part(0, steps_in_window));
  }
  connection.queue.push(queued);
  advance(connection);
}

void Connections::advance(Connection& connection) {
  while (!connection.queue.empty()) {
    Queued& queued = *connection.queue.first();
    const Bytes size = std::min(queued.unsent, queued.part_size);
    if (connection.departing >= queued.lanes || (window_ && connection.unacknowledged + size > *window_)) {
      return;
    }
    start_part(connection, queued, size);
    if (queued.all_sent()) {
      connection.queue.pop();
    }
  }
}

void Connections::start_part(Connection& connection, Queued& queued, Bytes size) {
  queued.started = true;
  queued.unsent -= size;
  ++queued.parts_in_flight;
  connection.unacknowledged += size;
  ++connection.departing;
  ++connection.parts;
  Transfer transfer = queued.transfer;
  transfer.size = size;
  Flow flow = routes_.flow(transfer, routes_.costs(queued.transfer, size, queued.all_sent()));
  flow.lanes = queued.lanes;
  const Time way_back = window_ ? routes_.latency({flow.route, Bytes(), routes_.costs(Bytes())}) : Time();
  Part& part = simulator_.pool().make(Part{&connection, &queued, size, way_back});
  engine_.start_long(flow, Action::of<&Connections::departed>(this, connection),
                     Action::of<&Connections::arrived>(this, part));
}

void Connections::departed(Connection& connection) {
  --connection.departing;
  advance(connection);
}

void Connections::arrived(Part& part) {
  Queued& whole = *part.whole;
  window_ ? simulator_.after(part.latency, Action::of<&Connections::acknowledged>(this, part))
          : acknowledged(part);
  if (--whole.parts_in_flight == 0 && whole.all_sent()) {
    const Action delivered = whole.delivered;
    simulator_.pool().recycle(whole);
    delivered();
  }
}

void Connections::acknowledged(Part& part) {
  Connection& connection = *part.connection;
  connection.unacknowledged -= part.size;
  --connection.parts;
  simulator_.pool().recycle(part);
  advance(connection);
  if (connection.parts == 0) {
    connections_.erase(connection.key);
  }
}

}  // namespace hopcast
