#include "models/engines/native_engine.hpp"

#include <algorithm>
#include <memory>

namespace hopcast {

/// Where a message or a chunk is on its route.
struct NativeEngine::Position {
  Time tail;  // when its last byte reaches the next link
  int hop = 0;
};

/// A message in the network. Its route follows it in memory.
struct NativeEngine::Flight {
  Action delivered;
  FlowCosts costs;
  Bytes size;
  Position position;
  int hops;
  bool is_tree;

  LinkId link(int hop) const { return reinterpret_cast<const LinkId*>(this + 1)[hop]; }
};

/// The chunks of a long message. The next is launched when the last has left the sender and the window has
/// room.
struct NativeEngine::Train {
  Flight* flight;
  Action departed;
  int chunks;
  int window;
  int launched = 0;
  int arrived = 0;
  bool departing = false;
};

struct NativeEngine::Chunk {
  Train* train;
  Position position;
  int index;
};

NativeEngine::NativeEngine(Simulator& simulator, const Links& links, Bytes chunk)
    : simulator_(simulator), links_(links), chunk_(chunk), free_at_(links.size()) {}

[[gnu::always_inline]] inline NativeEngine::Flight& NativeEngine::make_flight(const Flow& flow,
                                                                              Action delivered) {
  auto* flight = new (simulator_.pool().allocate(sizeof(Flight) + flow.route.size_bytes()))
      Flight{delivered, flow.costs.copy(), flow.size, {}, static_cast<int>(flow.route.size()), flow.is_tree};
  auto* route = reinterpret_cast<LinkId*>(flight + 1);
  for (const LinkId link : flow.route) {
    std::construct_at(route++, link);
  }
  return *flight;
}

inline void NativeEngine::recycle(Flight& flight) {
  simulator_.pool().deallocate(&flight, sizeof(Flight) + flight.hops * sizeof(LinkId));
}

/// Queues at the next link, and returns when the head reaches the one after it.
[[gnu::always_inline]] inline Time NativeEngine::cross(const Flight& flight, Position& position, int chunk,
                                                       int chunks) {
  const LinkId id = flight.link(position.hop++);
  const Link& link = links_[id];
  const Time whole = flight.costs.time_on(link);
  const Time busy = chunks == 1 ? whole : whole.part(chunk, chunks);
  const Time start = std::max(simulator_.now(), free_at_[id]);
  free_at_[id] = start + busy + (link.at_nic && chunk == chunks - 1 ? flight.costs.gap : Time());

  if (measures()) [[unlikely]] {
    record(id, {flight.size.part(chunk, chunks), busy, start - simulator_.now()});
  }

  // A tree's links are taken one after another at the same instant, so it moves at its slowest branch's pace.
  const Time latency =
      (flight.is_tree ? Time() : link.latency) + (position.hop == 1 ? flight.costs.latency : Time());
  position.tail = std::max(position.tail, start + busy) + latency;
  return start + latency;
}

void NativeEngine::start_short(const Flow& flow, Action delivered) {
  advance_whole(make_flight(flow, delivered));
}

void NativeEngine::advance_whole(Flight& flight) {
  const Time head = cross(flight, flight.position, 0, 1);
  if (flight.position.hop < flight.hops) {
    simulator_.at(head, Action::of<&NativeEngine::advance_whole>(this, flight));
  } else {
    simulator_.at(flight.position.tail, flight.delivered);
    recycle(flight);
  }
}

void NativeEngine::start_long(const Flow& flow, Action departed, Action delivered) {
  const std::int64_t chunks = std::clamp<std::int64_t>(
      (flow.size * flow.lanes).in_whole(std::max(chunk_, flow.whole / most_chunks)), 1, most_chunks);
  Time latency = flow.costs.latency;
  Time slowest;
  for (const LinkId id : flow.route) {
    latency += links_[id].latency;
    slowest = std::max(slowest, flow.costs.time_on(links_[id]));
  }
  // Enough chunks to keep the slowest link busy until the first of them has arrived.
  const Time shortest_chunk = slowest / chunks;
  const std::int64_t window =
      shortest_chunk == Time() ? chunks : (latency + Time(1)).in_whole(shortest_chunk) + 1;
  launch_chunk(simulator_.pool().make(Train{&make_flight(flow, delivered), departed, static_cast<int>(chunks),
                                            static_cast<int>(std::min(window, chunks))}));
}

void NativeEngine::launch_chunk(Train& train) {
  if (train.departing || train.launched == train.chunks || train.launched - train.arrived == train.window) {
    return;
  }
  train.departing = true;
  const Flight& flight = *train.flight;
  Chunk& chunk = simulator_.pool().make(Chunk{&train, {}, train.launched++});
  const Time head = cross(flight, chunk.position, chunk.index, train.chunks);
  const Time departure =
      chunk.position.tail - flight.costs.latency - (flight.is_tree ? Time() : links_[flight.link(0)].latency);
  simulator_.at(departure, Action::of<&NativeEngine::chunk_departed>(this, train));
  pass_on(chunk, head);
}

void NativeEngine::chunk_departed(Train& train) {
  train.departing = false;
  if (train.launched == train.chunks) {
    train.departed();
  } else {
    launch_chunk(train);
  }
}

void NativeEngine::advance_chunk(Chunk& chunk) {
  pass_on(chunk, cross(*chunk.train->flight, chunk.position, chunk.index, chunk.train->chunks));
}

inline void NativeEngine::pass_on(Chunk& chunk, Time head) {
  Train& train = *chunk.train;
  if (chunk.position.hop < train.flight->hops) {
    simulator_.at(head, Action::of<&NativeEngine::advance_chunk>(this, chunk));
  } else {
    simulator_.at(chunk.position.tail, Action::of<&NativeEngine::chunk_arrived>(this, train));
    simulator_.pool().recycle(chunk);
  }
}

void NativeEngine::chunk_arrived(Train& train) {
  if (++train.arrived < train.chunks) {
    launch_chunk(train);
    return;
  }
  const Action delivered = train.flight->delivered;
  recycle(*train.flight);
  simulator_.pool().recycle(train);
  delivered();
}

}  // namespace hopcast
