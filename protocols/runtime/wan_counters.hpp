#pragma once

#include <unordered_map>
#include <vector>

#include "protocols/runtime/operation.hpp"

namespace hopcast {

/// Counts the timed job's bytes and hops across the wide area.
///
/// Hops are counted along chains: a message follows each one that its sender had matched before posting it.
class WanCounters {
 public:
  WanCounters(const Machine& machine, int timed_ranks) : machine_(machine), hops_(timed_ranks) {}

  void sent(const Message& message);
  void matched(const Message& message);
  /// Counts data that matches no receive, such as a put. Its chain ends there.
  void moved(RankId origin, RankId target, Bytes size) { count(origin, target, size); }
  /// Notes that these ranks have all heard from each other through the switches of their site.
  void met(RankId one, std::span<const RankId> others);

  Bytes bytes() const { return bytes_; }
  /// The most wide-area hops on any chain.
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
