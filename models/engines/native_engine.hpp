#pragma once

#include <vector>

#include "models/engines/engine.hpp"
#include "sim/kernel/simulator.hpp"

namespace hopcast {

/// Queues messages at each link of their route, first come first served, and cut-through: a message moves on
/// when its head has crossed. Long messages take turns in chunks.
///
/// It leaves out packets and credits. Queues are unbounded, so a full link never blocks the links before it.
class NativeEngine final : public Engine {
 public:
  /// The most chunks in a message. Longer messages get longer chunks, which bounds the work for each.
  static constexpr std::int64_t most_chunks = 4096;

  NativeEngine(Simulator& simulator, const Links& links, Bytes chunk);

  void start_short(const Flow& flow, Action delivered) override;
  void start_long(const Flow& flow, Action departed, Action delivered) override;

 private:
  struct Flight;
  struct Position;
  struct Train;
  struct Chunk;

  Flight& make_flight(const Flow& flow, Action delivered);
  void recycle(Flight& flight);
  Time cross(const Flight& flight, Position& position, int chunk, int chunks);

  void advance_whole(Flight& flight);
  void launch_chunk(Train& train);
  void chunk_departed(Train& train);
  void advance_chunk(Chunk& chunk);
  void pass_on(Chunk& chunk, Time head);
  void chunk_arrived(Train& train);

  Simulator& simulator_;
  const Links& links_;
  Bytes chunk_;
  std::vector<Time> free_at_;
};

}  // namespace hopcast
