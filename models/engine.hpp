#pragma once

#include <span>

#include "models/links.hpp"
#include "sim/action.hpp"

namespace hopcast {

/// What one message costs on its way, apart from the links' own rates and latencies.
struct FlowCosts {
  Bytes wire_size;      ///< What a link carries after the first byte, with headers
  Time streaming_time;  ///< (s - 1)G, the least that a NIC takes
  Time gap;             ///< g
  Time latency;         ///< L

  Time time_on(const Link& link) const {
    return std::max(link.rate.time_for(wire_size), link.at_nic ? streaming_time : Time());
  }
};

/// A message with its route chosen.
struct Flow {
  /// Valid only during Engine::start.
  std::span<const LinkId> route;
  Bytes size;
  FlowCosts costs;
};

/// Decides how flows share links. Overheads, protocols and routes are decided outside it.
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// A flow of at most `Machine::chunk`. `delivered` runs when its last byte has arrived.
  virtual void start_short(const Flow& flow, Action delivered) = 0;
  /// A longer flow. `departed` runs when its last byte has left the sender.
  virtual void start_long(const Flow& flow, Action departed, Action delivered) = 0;
};

}  // namespace hopcast
