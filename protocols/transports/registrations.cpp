#include "protocols/transports/registrations.hpp"

namespace hopcast {

void Registrations::Cache::evict(std::list<Slice>::iterator region) {
  size -= region->size;
  by_start.erase({region->buffer, region->offset});
  by_age.erase(region);
}

Time Registrations::look_up(RankId rank, const Slice& data) {
  const Registration& costs = *hardware_.machine.cluster_of(rank).node.registration;
  const Bytes capacity = costs.cache.value_or(Bytes::max());
  if (costs.warm && std::max(hardware_.memory.working_set(rank), data.size) <= capacity) {
    return {};
  }
  if (!caches_[rank]) {
    caches_[rank] = std::make_unique<Cache>();
  }
  Cache& cache = *caches_[rank];
  if (const auto after = cache.by_start.upper_bound({data.buffer, data.offset});
      after != cache.by_start.begin()) {
    const auto region = std::prev(after)->second;
    if (region->buffer == data.buffer && region->end() >= data.end()) {
      cache.by_age.splice(cache.by_age.end(), cache.by_age, region);
      return {};
    }
    if (region->buffer == data.buffer && region->offset == data.offset) {
      cache.evict(region);
    }
  }
  cache.by_start.emplace(std::pair(data.buffer, data.offset), cache.by_age.insert(cache.by_age.end(), data));
  cache.size += data.size;
  while (cache.size > capacity) {
    cache.evict(cache.by_age.begin());
  }
  return costs.overhead + costs.rate.time_for(data.size);
}

}  // namespace hopcast
