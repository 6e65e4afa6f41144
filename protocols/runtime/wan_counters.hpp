#pragma once

#include <unordered_map>
#include <vector>

#include "protocols/runtime/operation.hpp"

namespace hopcast {

/// Counts what the timed job's messages take across the wide area.
///
/// A message follows, in a chain, each that had met a receive at its sender before it was posted.
class WanCounters {
 public:
  WanCounters(const Machine& machine, int timed_ranks) : machine_(machine), hops_(timed_ranks) {}

  void sent(const Message& message);
  void matched(const Message& message);
  /// Data that no receive meets, so that its chain ends with it.
  void moved(RankId origin, RankId target, Bytes size) { count(origin, target, size); }
  /// All these have heard from each other through the switches of their site.
  void met(RankId one, std::span<const RankId> others);

  Bytes bytes() const { return bytes_; }
  /// The most on any chain.
  int hops() const { return most_; }

 private:
  int count(RankId source, RankId destination, Bytes size);

  const Machine& machine_;
  std::vector<int> hops_;  // the most on a chain that ends at each rank
  std::unordered_map<const Message*, int> in_flight_;
  Bytes bytes_;
  int most_ = 0;
};

}  // namespace hopcast
