#pragma once

#include <list>
#include <map>
#include <memory>

#include "models/machine/hardware.hpp"
#include "protocols/runtime/slice.hpp"

namespace hopcast {

/// Each rank's cache of the memory that it has pinned for RDMA. The least recently used goes first.
class Registrations {
 public:
  explicit Registrations(const Hardware& hardware) : hardware_(hardware), caches_(hardware.machine.ranks()) {}

  /// The core's time to make `data` ready for RDMA.
  Time pin(RankId rank, const Slice& data) {
    return hardware_.machine.cluster_of(rank).node.registration ? look_up(rank, data) : Time();
  }

 private:
  struct Cache {
    std::list<Slice> by_age;
    std::map<std::pair<Buffer, Bytes>, std::list<Slice>::iterator> by_start;
    Bytes size;

    void evict(std::list<Slice>::iterator region);
  };

  Time look_up(RankId rank, const Slice& data);

  const Hardware& hardware_;
  LazyArray<std::unique_ptr<Cache>> caches_;
};

}  // namespace hopcast
