#pragma once

#include <span>

#include "models/network/links.hpp"
#include "models/network/transfer.hpp"
#include "sim/kernel/action.hpp"

namespace hopcast {

/// What one message costs on its way, apart from the links' own rates and latencies.
struct FlowCosts {
  /// In place of a streaming time, where no one G holds for the whole route: each link takes the payload at
  /// its goodput.
  static constexpr Time by_goodput{-1};

  Bytes wire_size;      ///< What a link carries after the first byte, with headers
  Time streaming_time;  ///< (s - 1)G
  Time gap;             ///< g
  Time latency;         ///< L

  /// Field by field, since a wider copy of costs that are newly made stalls the processor.
  FlowCosts copy() const { return {wire_size, streaming_time, gap, latency}; }

  [[gnu::always_inline]] Time time_on(const Link& link) const {
    if (streaming_time == by_goodput) [[unlikely]] {
      return link.goodput.time_for(wire_size);
    }
    return std::max(link.rate.time_for(wire_size),
                    link.pace == 1 ? streaming_time : streaming_time.scaled(link.pace));
  }
};

/// A message with its route chosen.
struct Flow {
  /// Valid only while the flow is started.
  std::span<const LinkId> route;
  Bytes size;
  FlowCosts costs;
  /// What it carries, if that is a rank's; valid as long as the route.
  const Transfer* transfer = nullptr;
  /// The links are a multicast tree, and `costs.latency` covers its longest branch.
  bool is_tree = false;
  /// It is one of this many parts of a message that travel at once, and together take one turn.
  int lanes = 1;
  /// If it is a stretch of a longer stream: that one's size.
  Bytes whole;
};

/// What has crossed one link.
struct LinkUse {
  Bytes bytes;  ///< Of payload
  Time busy;
  /// The sum of the times that messages and chunks waited for it.
  Time queueing;
};

/// Decides how flows share links. Overheads, protocols and routes are decided outside it.
class Engine {
 public:
  Engine() = default;
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  virtual ~Engine() = default;

  /// A flow between two NICs, of at most `Machine::chunk`. `delivered` runs when its last byte has arrived.
  virtual void start_short(const Flow& flow, Action delivered) = 0;
  /// A flow of any size, over any links. `departed` runs when its last byte has left the sender.
  virtual void start_long(const Flow& flow, Action departed, Action delivered) = 0;

  /// From now on, adds to the entry of each link that is crossed.
  void measure(std::span<LinkUse> uses) { uses_ = uses; }

 protected:
  bool measures() const { return !uses_.empty(); }
  void record(LinkId link, const LinkUse& use) const {
    uses_[link].bytes += use.bytes;
    uses_[link].busy += use.busy;
    uses_[link].queueing += use.queueing;
  }

 private:
  std::span<LinkUse> uses_;
};

}  // namespace hopcast
