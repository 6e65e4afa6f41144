#include "models/node/memory_system.hpp"

#include <algorithm>
#include <functional>

namespace hopcast {

void MemorySystem::set_working_set(RankId rank, Bytes size) {
  if (const Node& node = machine_.cluster_of(rank).node; node.memory_bandwidth || node.registration) {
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
  const Node& node = machine_.cluster_of(rank).node;
  std::vector<Socket>& sockets = sockets_[machine_.node_of(rank)];
  sockets.resize(node.sockets);
  Socket& socket = sockets[machine_.socket_of(rank)];
  update(socket);
  const double end = socket.served + static_cast<double>(node.memory_bandwidth->time_for(traffic).count());
  socket.streams.push_back({end, socket.started++, done});
  std::ranges::push_heap(socket.streams, std::greater());
  plan(socket);
}

void MemorySystem::update(Socket& socket) const {
  const auto elapsed = static_cast<double>((simulator_.now() - socket.updated).count());
  socket.served =
      socket.streams.empty() ? 0 : socket.served + elapsed / static_cast<double>(socket.streams.size());
  socket.updated = simulator_.now();
}

void MemorySystem::plan(Socket& socket) {
  const double left = std::max(socket.streams.front().end - socket.served, 0.0);
  socket.next_end = simulator_.now() + Time::rounded(left * static_cast<double>(socket.streams.size()));
  set_alarm(socket);
}

/// A new stream mostly delays the others, and then needs no event of its own.
void MemorySystem::set_alarm(Socket& socket) {
  if (socket.next_end < socket.alarm) {
    socket.alarm = socket.next_end;
    simulator_.at(socket.alarm, Action::of<&MemorySystem::wake>(this, socket));
  }
}

void MemorySystem::wake(Socket& socket) {
  if (socket.alarm != simulator_.now()) {
    return;  // an earlier alarm has taken its place
  }
  socket.alarm = Time::max();
  if (socket.next_end > simulator_.now()) {
    set_alarm(socket);
    return;
  }
  update(socket);
  std::ranges::pop_heap(socket.streams, std::greater());
  const Action done = socket.streams.back().done;
  socket.streams.pop_back();
  if (!socket.streams.empty()) {
    plan(socket);
  }
  done();
}

}  // namespace hopcast
