// The links' rates are those that NCCL 2.29 counts in src/graph/topo.h: 20, 20.6 and 40.1 GB/s for one NVLink
// of the three generations. The efficiencies of multicast are from its src/graph/tuning.cc. Memory and flops
// are the vendors' figures. docs/gpus.md says what the other values rest on.

#include "models/gpu/gpu.hpp"

#include <vector>

namespace hopcast {
namespace {

constexpr Rate gigabytes_a_second(double count) { return Rate::from_bytes_per_second(count * 1e9); }

std::vector<GpuType> make_gpu_types() {
  const Gpu a100{.type = "a100",
                 .generation = GpuGeneration::ampere,
                 .link_rate = gigabytes_a_second(240),
                 .pcie_rate = gigabytes_a_second(26),
                 .block_rate = gigabytes_a_second(28),
                 .memory = gibibytes(80),
                 .memory_bandwidth = gigabytes_a_second(2039),
                 .flops = 312e12};
  const Gpu h100{.type = "h100",
                 .link_rate = gigabytes_a_second(370.8),
                 .multicast_efficiency = 0.85,
                 .pcie_rate = gigabytes_a_second(52),
                 .block_rate = gigabytes_a_second(46),
                 .memory = gibibytes(80),
                 .memory_bandwidth = gigabytes_a_second(3350),
                 .flops = 989e12};

  Gpu gh200 = h100;
  gh200.type = "gh200";
  gh200.per_node = 4;
  gh200.interconnect = GpuInterconnect::mesh;
  gh200.link_rate = gigabytes_a_second(123.6);
  gh200.multicast_efficiency = 0;
  gh200.nic_behind_cpu = true;
  gh200.memory = gibibytes(96);
  gh200.memory_bandwidth = gigabytes_a_second(4000);

  const Gpu b200{.type = "b200",
                 .generation = GpuGeneration::blackwell,
                 .link_rate = gigabytes_a_second(721.8),
                 .multicast_efficiency = 0.74,
                 .pcie_rate = gigabytes_a_second(52),
                 .block_rate = gigabytes_a_second(48),
                 .memory = gibibytes(180),
                 .memory_bandwidth = gigabytes_a_second(8000),
                 .flops = 2250e12};

  Gpu gb200 = b200;
  gb200.type = "gb200";
  gb200.per_node = 4;
  gb200.domain = 18;
  gb200.nic_behind_cpu = true;
  gb200.memory = gibibytes(186);
  gb200.flops = 2500e12;

  const Gpu mi300x{.type = "mi300x",
                   .generation = GpuGeneration::ampere,
                   .interconnect = GpuInterconnect::mesh,
                   .link_rate = gigabytes_a_second(48),
                   .pcie_rate = gigabytes_a_second(52),
                   .block_rate = a100.block_rate,
                   .memory = gibibytes(192),
                   .memory_bandwidth = gigabytes_a_second(5300),
                   .flops = 1307e12};

  return {{"Eight NVIDIA A100 on NVSwitch", a100},
          {"Eight NVIDIA H100 or H200 on NVSwitch", h100},
          {"Four NVIDIA GH200, each pair with six NVLinks", gh200},
          {"Eight NVIDIA B200 on NVSwitch", b200},
          {"Trays of four NVIDIA GB200, with 18 trays on one NVLink switch", gb200},
          {"Eight AMD MI300X, each pair with one link; NCCL stands in for RCCL", mi300x}};
}

}  // namespace

std::span<const GpuType> gpu_types() {
  static const std::vector<GpuType> all = make_gpu_types();
  return all;
}

}  // namespace hopcast
