#include "scenarios/format/limits.hpp"
#include "scenarios/machine/settings.hpp"

namespace hopcast {
namespace {

Parameter declare_gpu_type(Gpu& gpu) {
  std::vector<Choice> choices;
  for (const GpuType& type : gpu_types()) {
    choices.push_back({type.gpu.type, std::string(type.about)});
  }
  const auto index = [&gpu]() -> std::optional<std::size_t> {
    return std::ranges::find(gpu_types(), gpu.type, [](const GpuType& each) { return each.gpu.type; }) -
           gpu_types().begin();
  };
  return choice(
      "type", std::move(choices), [&gpu](std::size_t chosen) { gpu = gpu_types()[chosen].gpu; }, index,
      "The kind of GPU and node, whose values the other keys override");
}

Parameters gpu_parameters(Gpu& gpu) {
  Parameters members{
      declare_gpu_type(gpu).required(),
      choice("generation", gpu.generation,
             {{"ampere", "As A100"}, {"hopper", "As H100"}, {"blackwell", "As B200"}},
             "What NCCL tunes itself for"),
      value("per_node", gpu.per_node, "GPUs in a node", {{1, 256}}),
      choice("interconnect", gpu.interconnect,
             {{"switch", "Each GPU has one link to a switch, as NVSwitch"},
              {"mesh", "Each pair has a link of its own"},
              {"pcie", "The PCIe links, which also carry the NICs' traffic"}},
             "What joins a node's GPUs"),
      value("link_rate", gpu.link_rate,
            "A link's nominal payload rate in each direction, by which NCCL plans"),
      value("link_efficiency", gpu.link_efficiency,
            "The part of the nominal rate that is achieved between GPUs", {{0.001, 10}}),
      value("link_latency", gpu.link_latency, "From one GPU's store until another can see it"),
      value("multicast_efficiency", gpu.multicast_efficiency,
            "The part of a link's rate that is left under NVLS; 0 if the switch cannot reduce", {{0, 2}}),
      value("domain", gpu.domain, "How many consecutive nodes one switch joins", {{1, 4096}}),
      value("pcie_rate", gpu.pcie_rate, "A GPU's payload rate over PCIe, in each direction"),
      value("nic_behind_cpu", gpu.nic_behind_cpu,
            "A NIC reaches the GPU through a CPU, where NCCL before 2.27 avoids LL128"),
      value("block_rate", gpu.block_rate,
            "How fast one thread block, and so one of NCCL's channels, moves data"),
      value("enqueue", gpu.enqueue, "The host's time to enqueue a kernel"),
      value("memory", gpu.memory, "Of one GPU"),
      value("memory_bandwidth", gpu.memory_bandwidth, "Of one GPU, for reads and writes together"),
      value("flops", gpu.flops, "One GPU's peak for dense matrices of 16-bit numbers", {{1, 1e18}})};
  std::for_each(members.begin() + 1, members.end(), [](Parameter& each) { each.is_default_by_type = true; });
  return members;
}

}  // namespace

Parameter declare_gpu(std::optional<Gpu>& gpu) {
  const auto check = [&gpu](const Given& given) {
    // A GPU has the same NVLinks in all, whether they lead to a switch or to its peers.
    const Gpu& usual =
        std::ranges::find(gpu_types(), gpu->type, [](const GpuType& each) { return each.gpu.type; })->gpu;
    const auto links_of = [](const Gpu& own) {
      return own.interconnect == GpuInterconnect::mesh ? std::max(own.per_node - 1, 1) : 1;
    };
    if (!given("link_rate") && gpu->interconnect != usual.interconnect) {
      gpu->link_rate = usual.link_rate.scaled(1.0 * links_of(usual) / links_of(*gpu));
    }
    if (gpu->domain > 1 && gpu->interconnect != GpuInterconnect::switched) {
      throw InputError("only a switch joins the GPUs of several nodes, so domain must be 1");
    }
  };
  return {"gpu", "The GPUs, by their type alone or as an object. Each rank has one",
          Parameter::Section{
              .members = [&gpu] { return gpu_parameters(gpu ? *gpu : gpu.emplace(gpu_types().front().gpu)); },
              .check = check,
              .present = [&gpu] { return gpu.has_value(); },
              .takes_bare_type = true}};
}

}  // namespace hopcast
