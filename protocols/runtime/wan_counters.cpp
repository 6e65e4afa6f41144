#include "protocols/runtime/wan_counters.hpp"

namespace hopcast {

/// Returns the hops of the chain that ends with this data.
int WanCounters::count(RankId source, RankId destination, Bytes size) {
  if (source >= std::ssize(hops_)) {
    return 0;
  }
  if (!machine_.crosses_sites(source, destination)) {
    return hops_[source];
  }
  bytes_ += size;
  most_ = std::max(most_, hops_[source] + 1);
  return hops_[source] + 1;
}

void WanCounters::sent(const Message& message) {
  if (const int hops = count(message.source, message.destination, message.size); hops > 0) {
    in_flight_.emplace(&message, hops);
  }
}

void WanCounters::matched(const Message& message) {
  if (const auto entry = in_flight_.extract(&message)) {
    hops_[message.destination] = std::max(hops_[message.destination], entry.mapped());
  }
}

void WanCounters::met(RankId one, std::span<const RankId> others) {
  if (one >= std::ssize(hops_)) {
    return;
  }
  for (const RankId other : others) {
    hops_[one] = std::max(hops_[one], hops_[other]);
  }
  for (const RankId other : others) {
    hops_[other] = hops_[one];
  }
}

}  // namespace hopcast
