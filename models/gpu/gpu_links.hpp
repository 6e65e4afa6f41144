#pragma once

#include <vector>

#include "models/engines/engine.hpp"

namespace hopcast {

/// A resource that serves whole pieces of work, and knows each one's end when it starts, so it needs no
/// events.
///
/// Pieces of one size are served in turn. A short piece does not wait behind long ones, but gets an equal
/// share beside them, and the next long ones pay for that.
class SharedResource {
 public:
  /// Returns the end of a piece that would take `duration` alone.
  Time book(Time now, Time duration) {
    std::erase_if(ends_, [now](Time end) { return end <= now; });
    free_at_ = std::max(free_at_, now) + duration;
    // Work that is still owed counts as another piece.
    const std::int64_t others = std::max<std::int64_t>(std::ssize(ends_), 1);
    return ends_.emplace_back(std::min(free_at_, now + duration * (others + 1)));
  }

 private:
  Time free_at_;
  std::vector<Time> ends_;
};

/// The traffic over one link of a GPU.
struct GpuLinkUse {
  LinkName name;
  LinkUse use;
};

/// The links of a machine's GPUs: those between them, and each one's PCIe link. Each direction is a link.
class GpuLinks {
 public:
  using Id = std::uint32_t;
  /// The links from one GPU to another of its domain. In a mesh the two are the same.
  struct Path {
    Id leaving;
    Id entering;
  };

  /// Every site of the machine must have GPUs.
  explicit GpuLinks(const Machine& machine);

  const Gpu& gpu_of(RankId rank) const { return *machine_.cluster_of(rank).node.gpu; }
  /// The first node of the rank's domain, within which GPUs reach each other without the NICs.
  int domain_of(RankId rank) const {
    return machine_.node_of(rank) - machine_.node_in_site(rank) % gpu_of(rank).domain;
  }

  Id to_switch(RankId rank) const { return id_of(rank, up); }
  Id from_switch(RankId rank) const { return id_of(rank, down); }
  Id to_nic(RankId rank) const { return id_of(rank, pcie_up); }
  Id from_nic(RankId rank) const { return id_of(rank, pcie_down); }
  Path between(RankId from, RankId to) const;

  /// Returns when the last of `size` bytes has crossed the link.
  Time carry(Id link, Bytes size, Time now);

  /// The links that have carried something.
  std::vector<GpuLinkUse> uses() const;

 private:
  /// A GPU's links. Those of a mesh follow, by the slot of the other GPU.
  enum Place : std::uint8_t { up, down, pcie_up, pcie_down, to_peers };
  struct State {
    SharedResource resource;
    Rate rate;
    LinkUse use;
  };

  Id id_of(RankId rank, int place) const { return static_cast<Id>(rank) * links_per_gpu_ + place; }
  LinkName name_of(Id link) const;

  const Machine& machine_;
  Id links_per_gpu_ = to_peers;
  std::vector<State> links_;
};

}  // namespace hopcast
