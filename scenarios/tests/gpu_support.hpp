#pragma once

#include "scenarios/tests/support.hpp"

namespace hopcast {

inline Settings on_gpu_preset(const std::string& name, int nodes) {
  return {{"machine", "null"},
          {"machine.preset", name},
          {"machine.nodes", std::to_string(nodes)},
          {"uncertainty.method", "none"}};
}

/// Nodes on which only the links take time: 100 GB/s between two GPUs, and 10 GB/s on each NIC.
inline Settings ideal_gpus(int nodes, int gpus) {
  const char* const no_costs = R"({"start": 0, "step": 0, "proxy": 0})";
  return {
      {"machine.loggp", R"({"L": 0, "o": 0, "g": 0, "G": "10GB/s"})"},
      {"machine.nodes", std::to_string(nodes)},
      {"machine.node.gpu",
       R"({"type": "h100", "link_rate": "100GB/s", "link_latency": 0, "block_rate": "100000GB/s", "enqueue": 0,
               "memory_bandwidth": "1000000GB/s"})"},
      {"machine.node.gpu.per_node", std::to_string(gpus)},
      {"mpi.nccl", R"({"proxy_gap": 0, "ll_proxy_rate": "100000GB/s"})"},
      {"mpi.nccl.ll", no_costs},
      {"mpi.nccl.ll128", no_costs},
      {"mpi.nccl.simple", no_costs}};
}

}  // namespace hopcast
