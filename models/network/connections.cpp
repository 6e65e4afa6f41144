#include "models/network/connections.hpp"

namespace hopcast {
namespace {

constexpr std::int64_t most_adaptive_parts = 32;
constexpr int adaptive_lanes = 4;
constexpr std::int64_t steps_in_window = 16;

}  // namespace

Connections::Connections(Simulator& simulator, const Machine& machine, Routes& routes, Engine& engine)
    : simulator_(simulator), machine_(machine), routes_(routes), engine_(engine) {}

std::optional<Connections::Window> Connections::window_for(const Transfer& transfer) const {
  if (machine_.has_rdma(transfer.source, transfer.destination)) {
    return std::nullopt;
  }
  const int from = machine_.site_of(transfer.source);
  const int to = machine_.site_of(transfer.destination);
  const Bytes size = machine_.window(transfer.source, transfer.destination);
  const Window full{size, size.part(0, steps_in_window)};
  if (from == to) {
    return full;
  }
  // Congestion control is assumed to leave about a round trip's data queued at the slowest wide-area link.
  const WideLink& link = machine_.wide_link(from, to);
  const Rate rate = slower(link.bandwidth, slower(machine_.sites[from].uplink.value_or(Rate()),
                                                  machine_.sites[to].uplink.value_or(Rate())));
  const Time round_trip =
      link.latency + machine_.wide_link(to, from).latency + 2 * routes_.costs(transfer.answer()).latency;
  if (rate.time_for(size) <= 2 * round_trip) {
    return full;
  }
  const Bytes enough =
      2 *
      (Bytes(round_trip.in_whole(std::max(rate.time_for(kibibytes(1)), Time(1))) * 1024) + machine_.chunk);
  return Window{std::min(size, enough),
                std::min(full.step, std::max(machine_.chunk, enough / steps_in_window))};
}

void Connections::send(const Transfer& transfer, Action delivered) {
  const int rails = machine_.crosses_sites(transfer.source, transfer.destination) ? machine_.rails : 1;
  Connection& connection =
      connections_
          .try_emplace(transfer.connection(),
                       Connection{transfer.connection(), window_for(transfer), transfer.rail, rails})
          .first->second;
  Queued& queued = simulator_.pool().make(Queued{transfer, delivered, transfer.size, transfer.size});
  if (transfer.size > machine_.chunk && routes_.spreads(transfer)) {
    queued.part_size =
        transfer.size.part(0, std::min(transfer.size.in_whole(machine_.chunk), most_adaptive_parts));
    queued.lanes = adaptive_lanes;
  }
  if (connection.window) {
    queued.part_size = std::min(queued.part_size, connection.window->step);
  }
  connection.queue.push(queued);
  advance(connection);
}

void Connections::for_each_sibling(const Connection& connection, const auto& visit) {
  for (int step = 1; step < connection.rails; ++step) {
    const std::uint64_t key = connection.key - connection.rail + (connection.rail + step) % connection.rails;
    if (const auto sibling = connections_.find(key); sibling != connections_.end()) {
      visit(sibling->second);
    }
  }
}

bool Connections::has_room(const Connection& connection, Bytes size) {
  size += connection.unacknowledged;
  for_each_sibling(connection, [&size](const Connection& sibling) { size += sibling.unacknowledged; });
  return size <= connection.window->size;
}

void Connections::advance(Connection& connection) {
  while (!connection.queue.empty()) {
    Queued& queued = *connection.queue.first();
    const Bytes size = std::min(queued.unsent, queued.part_size);
    if (connection.departing >= queued.lanes || (connection.window && !has_room(connection, size))) {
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
  const Time way_back = connection.window ? routes_.way_back(transfer, flow.route) : Time();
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
  part.connection->window ? simulator_.after(part.latency, Action::of<&Connections::acknowledged>(this, part))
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
  for_each_sibling(connection, [this](Connection& sibling) { advance(sibling); });
  advance(connection);
  if (connection.parts == 0 && connection.queue.empty()) {
    connections_.erase(connection.key);
  }
}

}  // namespace hopcast
