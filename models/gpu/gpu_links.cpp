#include "models/gpu/gpu_links.hpp"

#include <fmt/format.h>

namespace hopcast {

GpuLinks::GpuLinks(const Machine& machine) : machine_(machine) {
  for (const Site& site : machine.all_sites()) {
    if (site.node.gpu->interconnect == GpuInterconnect::mesh) {
      links_per_gpu_ = std::max<Id>(links_per_gpu_, to_peers + site.node.gpu->per_node);
    }
  }
  links_.resize(id_of(machine.ranks(), 0));
  for (Id link = 0; link < links_.size(); ++link) {
    const Gpu& gpu = gpu_of(static_cast<RankId>(link / links_per_gpu_));
    const Id place = link % links_per_gpu_;
    const bool is_pcie = place == pcie_up || place == pcie_down;
    const bool joins_gpus = is_pcie == (gpu.interconnect == GpuInterconnect::pcie);
    links_[link].rate = joins_gpus ? gpu.pair_rate().scaled(gpu.link_efficiency) : gpu.pcie_rate;
  }
}

GpuLinks::Path GpuLinks::between(RankId from, RankId to) const {
  switch (gpu_of(from).interconnect) {
    case GpuInterconnect::switched:
      return {to_switch(from), from_switch(to)};
    case GpuInterconnect::pcie:
      return {to_nic(from), from_nic(to)};
    default:
      const Id own = id_of(from, to_peers + machine_.slot_of(to));
      return {own, own};
  }
}

Time GpuLinks::carry(Id link, Bytes size, Time now) {
  State& state = links_[link];
  const Time duration = state.rate.time_for(size);
  const Time end = state.resource.book(now, duration);
  state.use.bytes += size;
  state.use.busy += duration;
  state.use.queueing += end - now - duration;
  return end;
}

LinkName GpuLinks::name_of(Id link) const {
  const auto rank = static_cast<RankId>(link / links_per_gpu_);
  const std::string node = machine_.node_name(machine_.node_of(rank));
  const std::string gpu = fmt::format("{} GPU{}", node, machine_.slot_of(rank));
  const Id place = link % links_per_gpu_;
  if (place >= to_peers) {
    return {gpu, fmt::format("{} GPU{}", node, place - to_peers)};
  }
  const std::string other =
      place == up || place == down ? machine_.node_name(domain_of(rank)) + " NVSwitch" : node + " PCIe";
  return place == up || place == pcie_up ? LinkName{gpu, other} : LinkName{other, gpu};
}

std::vector<GpuLinkUse> GpuLinks::uses() const {
  std::vector<GpuLinkUse> used;
  for (Id link = 0; link < links_.size(); ++link) {
    if (links_[link].use.bytes > Bytes()) {
      used.push_back({name_of(link), links_[link].use});
    }
  }
  return used;
}

}  // namespace hopcast
