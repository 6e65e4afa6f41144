#include "models/node/memory_system.hpp"

#include <algorithm>

namespace hopcast {

void MemorySystem::set_working_set(RankId rank, Bytes size) {
  if (const Node& node = machine_.cluster_of(rank).node; node.memory_bandwidth || node.registration) {
    working_sets_.resize(machine_.ranks());
    working_sets_[rank] = size;
  }
}

/// Under LRU, data that is used in a cycle and does not fit soon misses altogether. Here that takes from one
/// to two times the rank's share of the cache.
Bytes MemorySystem::misses(RankId rank, Bytes touched) const {
  const Cluster& cluster = machine_.cluster_of(rank);
  const Bytes share = cluster.node.cache / cluster.ranks_per_socket();
  const Bytes excess = std::max(working_set(rank), touched) - share;
  if (excess <= Bytes() || excess >= share) {
    return excess <= Bytes() ? Bytes() : touched;
  }
  return Bytes(static_cast<std::int64_t>(static_cast<double>(touched.count()) * (excess / share)));
}

void MemorySystem::stream(RankId rank, Bytes traffic, Action done) {
  Socket& socket = sockets_[std::int64_t{machine_.socket_of(rank)} * machine_.nodes + machine_.node_of(rank)];
  const Rate bandwidth = *machine_.cluster_of(rank).node.memory_bandwidth;
  update(socket);
  socket.streams.emplace(socket.served + static_cast<double>(bandwidth.time_for(traffic).count()), done);
  plan(socket);
}

void MemorySystem::update(Socket& socket) const {
  const auto elapsed = static_cast<double>((simulator_.now() - socket.updated).count());
  socket.served =
      socket.streams.empty() ? 0 : socket.served + elapsed / static_cast<double>(socket.streams.size());
  socket.updated = simulator_.now();
}

void MemorySystem::plan(Socket& socket) {
  const double left = std::max(socket.streams.begin()->first - socket.served, 0.0);
  socket.wake = simulator_.now() + Time::rounded(left * static_cast<double>(socket.streams.size()));
  simulator_.at(socket.wake, Action::of<&MemorySystem::wake>(this, socket));
}

void MemorySystem::wake(Socket& socket) {
  if (socket.streams.empty() || socket.wake != simulator_.now()) {
    return;  // a later stream has changed the plan
  }
  update(socket);
  const Action done = socket.streams.extract(socket.streams.begin()).mapped();
  if (!socket.streams.empty()) {
    plan(socket);
  }
  done();
}

}  // namespace hopcast
