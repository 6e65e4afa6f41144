#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "sim/units/quantities.hpp"

namespace hopcast {

/// NCCL tunes itself by this.
enum class GpuGeneration : std::uint8_t { ampere, hopper, blackwell };

/// What joins the GPUs of a node.
enum class GpuInterconnect : std::uint8_t {
  switched,  ///< Each GPU has one link to a switch that never blocks, as NVSwitch
  mesh,      ///< Each pair has a link of its own
  pcie,      ///< The links that also carry the traffic of the NICs
};

/// A node's GPUs. The rank in slot k has GPU k.
struct Gpu {
  std::string type;
  GpuGeneration generation = GpuGeneration::hopper;
  int per_node = 8;
  GpuInterconnect interconnect = GpuInterconnect::switched;
  /// The nominal payload rate of a link in each direction, by which NCCL plans.
  Rate link_rate;
  /// The part of that rate that a link achieves.
  double link_efficiency = 1;
  Time link_latency = nanoseconds(600);
  /// The part of a link's rate that is left when the switch reduces or multicasts; 0 if it cannot.
  double multicast_efficiency = 0;
  /// How many consecutive nodes the switch joins.
  int domain = 1;
  Rate pcie_rate;
  /// A NIC reaches the GPU's memory through a CPU.
  bool nic_behind_cpu = false;
  /// How fast one thread block moves data.
  Rate block_rate;
  /// The host's time to enqueue a kernel.
  Time enqueue = microseconds(4);
  Bytes memory;
  Rate memory_bandwidth;
  /// The peak for dense matrices of 16-bit numbers.
  double flops = 0;

  /// The nominal rate between two GPUs of a domain.
  Rate pair_rate() const { return interconnect == GpuInterconnect::pcie ? pcie_rate : link_rate; }
};

struct GpuType {
  std::string_view about;
  Gpu gpu;
};

std::span<const GpuType> gpu_types();

}  // namespace hopcast
