#pragma once

#include <memory>

#include "models/engines/engine.hpp"
#include "sim/kernel/pool.hpp"

namespace hopcast {

/// A message on its way through the native engine. Its route follows it in memory.
struct Flight {
  Action delivered;
  FlowCosts costs;
  Bytes size;
  /// As Transfer::connection. Traffic that is no rank's has one for each first link.
  std::uint64_t connection;
  /// When its last byte reaches the next link. L is added only at the end of the route.
  Time tail;
  /// The index of that link.
  int hop;
  int hops;
  bool is_tree;

  [[gnu::always_inline]] static Flight& make(Pool& pool, const Flow& flow, Action delivered) {
    const std::uint64_t connection =
        flow.transfer != nullptr ? flow.transfer->connection() : std::uint64_t{1} << 63 | flow.route.front();
    auto* flight = new (pool.allocate(sizeof(Flight) + flow.route.size_bytes())) Flight{
        delivered,   flow.costs.copy(), flow.size, connection, {}, 0, static_cast<int>(flow.route.size()),
        flow.is_tree};
    auto* route = reinterpret_cast<LinkId*>(flight + 1);
    for (const LinkId link : flow.route) {
      std::construct_at(route++, link);
    }
    return *flight;
  }
  [[gnu::always_inline]] void recycle(Pool& pool) {
    pool.deallocate(this, sizeof(Flight) + hops * sizeof(LinkId));
  }

  /// The links that it has yet to cross.
  std::span<const LinkId> ahead() const {
    return {reinterpret_cast<const LinkId*>(this + 1) + hop, static_cast<std::size_t>(hops - hop)};
  }
  /// The gap that follows it on a link.
  Time gap_on(const Link& link) const { return link.at_nic ? costs.gap : Time(); }
  /// A tree's links are taken at the same instant, so it moves at its slowest branch's pace.
  Time latency_of(const Link& link) const { return is_tree ? Time() : link.latency; }
};

}  // namespace hopcast
