#include "models/network/connections.hpp"

#include <cmath>

namespace hopcast {
namespace {

constexpr int adaptive_lanes = 4;
constexpr std::int64_t most_parts_in_lane = 8;
/// Acknowledgements free a window in so many steps.
constexpr std::int64_t steps_in_window = 16;

}  // namespace

Connections::Connections(Simulator& simulator, const Machine& machine, Routes& routes, Engine& engine)
    : simulator_(simulator), machine_(machine), routes_(routes), engine_(engine) {}

[[gnu::noinline]] void Connections::send(const Transfer& transfer, Action delivered) {
  const auto [place, is_new] = connections_.try_emplace(transfer.connection());
  Connection& connection = place->second;
  if (is_new) {
    connection = {transfer.connection(), std::nullopt, transfer.rail,
                  machine_.crosses_sites(transfer.source, transfer.destination) ? machine_.rails : 1};
    if (!machine_.has_rdma(transfer.source, transfer.destination)) {
      connection.window = machine_.window(transfer.source, transfer.destination);
    }
  }
  Queued& queued = simulator_.pool().make(Queued{transfer, delivered, transfer.size, transfer.size});
  if (transfer.size > longest_short_flow && routes_.spreads(transfer)) {
    queued.lanes = adaptive_lanes;
    queued.part_size = transfer.size.part(
        0, adaptive_lanes *
               std::min(transfer.size.in_whole(longest_short_flow * adaptive_lanes), most_parts_in_lane));
  }
  if (connection.window) {
    queued.part_size = std::min(queued.part_size, connection.window->part(0, steps_in_window));
  }
  connection.given += transfer.size;
  connection.queue.push(queued);
  advance(connection);
}

bool Connections::blocks(RankId source, RankId destination, Action room) {
  for (int rail = 0; rail < machine_.rails; ++rail) {
    const auto found = connections_.find(Transfer{source, destination, Bytes(), rail}.connection());
    if (found == connections_.end()) {
      continue;
    }
    if (Connection& own = found->second; own.window && own.given - own.acknowledged > *own.window) {
      own.writers.push(simulator_.pool().make(Writer{own.given - *own.window, room}));
      return true;
    }
  }
  return false;
}

void Connections::for_each_sibling(const Connection& connection, const auto& visit) {
  for (int step = 1; step < connection.rails; ++step) {
    const std::uint64_t key = connection.key - connection.rail + (connection.rail + step) % connection.rails;
    if (const auto sibling = connections_.find(key); sibling != connections_.end()) {
      visit(sibling->second);
    }
  }
}

Bytes Connections::window_less(const Connection& connection, const auto& bytes_of) {
  if (!connection.window) {
    return Bytes::max();
  }
  Bytes left = *connection.window - bytes_of(connection);
  for_each_sibling(connection, [&](const Connection& each) { left -= bytes_of(each); });
  return left;
}

void Connections::advance(Connection& connection) {
  while (!connection.queue.empty()) {
    Queued& queued = *connection.queue.first();
    const Bytes size = std::min(queued.unsent, queued.part_size);
    if (connection.departing >= queued.lanes || size > window_less(connection, [](const Connection& each) {
                                                  return each.sent - each.acknowledged;
                                                })) {
      return;
    }
    start_part(connection, queued, size);
    if (queued.all_sent()) {
      connection.queue.pop();
      if (connection.window) {
        connection.on_the_way.push(queued);
      }
    }
  }
}

void Connections::start_part(Connection& connection, Queued& queued, Bytes size) {
  queued.started = true;
  queued.unsent -= size;
  ++queued.parts_in_flight;
  // The part of the window that is on the wire, or whose acknowledgement is, cannot stand in a queue.
  const auto in_round_trip = [size](const Connection& each) {
    const Bytes outward = each.sent - each.arrived;
    const Bytes on_wire(std::llround(static_cast<double>((outward + size).count()) * each.share_on_wire));
    return std::min(outward, on_wire) + each.arrived - each.acknowledged;
  };
  const Bytes ready = std::min(connection.given - connection.sent, window_less(connection, in_round_trip));
  connection.sent += size;
  ++connection.departing;
  ++connection.parts;
  Transfer transfer = queued.transfer;
  transfer.size = size;
  Flow flow = routes_.flow(transfer, routes_.costs(queued.transfer, size, queued.all_sent()));
  flow.lanes = queued.lanes;
  flow.is_ordered = connection.window && queued.lanes == 1;
  flow.whole = ready;
  const Time way_back = connection.window ? routes_.way_back(transfer, flow.route) : Time();
  Part& part = simulator_.pool().make(Part{&connection, &queued, size, way_back, simulator_.now()});
  engine_.start_long(flow, Action::of<&Connections::departed>(this, connection),
                     Action::of<&Connections::arrived>(this, part));
}

void Connections::departed(Connection& connection) {
  --connection.departing;
  advance(connection);
  forget_if_idle(connection);
}

void Connections::arrived(Part& part) {
  Queued& whole = *part.whole;
  Connection& connection = *part.connection;
  --whole.parts_in_flight;
  if (!connection.window) {
    acknowledged(part);
    if (whole.parts_in_flight == 0 && whole.all_sent()) {
      deliver(whole);
    }
    return;
  }
  const Transfer answer = whole.transfer.answer();
  const Time wait = engine_.wait_on(routes_.flow(answer).route);
  connection.arrived += part.size;
  const Time transit = simulator_.now() - part.started;
  connection.share_on_wire = transit > part.latency ? part.latency / transit : 1;
  simulator_.after(part.latency + wait, Action::of<&Connections::acknowledged>(this, part));
  while (!connection.on_the_way.empty() && connection.on_the_way.first()->parts_in_flight == 0) {
    deliver(connection.on_the_way.pop());
  }
}

void Connections::deliver(Queued& whole) {
  const Action delivered = whole.delivered;
  simulator_.pool().recycle(whole);
  delivered();
}

void Connections::acknowledged(Part& part) {
  Connection& connection = *part.connection;
  connection.acknowledged += part.size;
  while (!connection.writers.empty() && connection.writers.first()->needs <= connection.acknowledged) {
    Writer& writer = connection.writers.pop();
    simulator_.after(Time(), writer.room);
    simulator_.pool().recycle(writer);
  }
  --connection.parts;
  simulator_.pool().recycle(part);
  for_each_sibling(connection, [this](Connection& sibling) { advance(sibling); });
  advance(connection);
  forget_if_idle(connection);
}

void Connections::forget_if_idle(const Connection& connection) {
  if (connection.parts == 0 && connection.departing == 0 && connection.queue.empty()) {
    connections_.erase(std::uint64_t{connection.key});
  }
}

}  // namespace hopcast
