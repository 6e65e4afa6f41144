// The constants are those of NCCL 2.29.2, with Intel's or NVIDIA's CPUs. Rates are in GB/s, and times in
// microseconds.

#include "protocols/nccl/tuning.hpp"

#include <fmt/format.h>

#include <bit>

#include "protocols/nccl/protocol.hpp"

namespace hopcast {
namespace {

using ByProtocol = std::array<double, 3>;
/// For each generation: on one node, on two, and on more.
using Caps = std::array<std::array<double, 3>, 3>;

struct Latencies {
  ByProtocol base, nvlink, pcie, network;
};

// clang-format off
constexpr std::array<Latencies, nccl_algorithm_names.size()> nominal_latencies{{
    {{6.8, 14, 8.4}, {0.6, 1.25, 4},  {1, 1.9, 4},   {5, 8.5, 14}},
    {{6.6, 14, 8.4}, {0.6, 1.9, 3.4}, {1, 2.5, 5.7}, {2.7, 4, 14}},
    {{},             {0, 0, 3.7},     {0, 0, 3.7},   {0, 0, 31}},
    {{},             {0, 0, 2.8},     {0, 0, 2.8},   {0, 0, 30}},
    {{},             {0, 0, 25},      {},            {0, 0, 18}},
    {{},             {0, 0, 25},      {},            {0, 0, 20.9}},
    {{8, 8, 8},      {0, 0, 4},       {0, 0, 4},     {0, 0, 14}}}};

constexpr Caps ll_caps        {{{87.7, 39, 20.4}, {141, 39, 20.4},    {282, 39, 20.4}}};
// These are for one channel.
constexpr Caps ring_ll128_caps{{{20, 20, 20},     {36.7, 36.7, 36.7}, {34.5, 34.6, 34.5}}};
constexpr Caps tree_ll128_caps{{{20, 20, 20},     {36.7, 36.7, 29},   {55.6, 31.67, 20}}};
constexpr Caps tree_caps      {{{24, 23.6, 17.8}, {38.7, 41.4, 36},   {70, 42.8, 24}}};
constexpr Caps nvls_tree_caps {{{24, 23.6, 17.8}, {0, 57.7, 45.5},    {0, 96, 43.8}}};

/// The tenths of its bandwidth that a tree has at 64 B, 128 B, … 256 MiB.
constexpr std::array<std::array<int, 23>, 3> tree_tenths{{
    {10, 10, 10, 10, 9,  8, 7, 7, 7, 7, 6, 5, 4, 4, 5, 6, 7, 8, 9, 10, 10, 10, 10},
    {10, 10, 10, 10, 10, 9, 8, 8, 8, 7, 6, 6, 6, 6, 6, 6, 8, 9, 9, 9,  9,  10, 10},
    {9,  9,  9,  9,  9,  9, 9, 8, 7, 6, 6, 5, 5, 5, 5, 6, 7, 8, 7, 7,  8,  9,  9}}};
// clang-format on

int floor_log2(std::int64_t number) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(std::max<std::int64_t>(number, 1)))) - 1;
}

double cap_of(const Caps& caps, const NcclTopology& topology) {
  return caps.at(static_cast<std::size_t>(topology.gpu().generation))
      .at(std::min(topology.node_count(), 3) - 1);
}

int ring_steps(Collective operation, int ranks) {
  if (has_root(operation)) {
    return ranks;
  }
  return operation == Collective::allreduce ? 2 * (ranks - 1) : ranks - 1;
}

constexpr bool is_nvls(NcclAlgorithm algorithm) {
  return algorithm == NcclAlgorithm::nvls || algorithm == NcclAlgorithm::nvls_tree;
}

Time stall_of(std::span<const NcclStall> stalls, const NcclPlan& plan, const Call& call, int gpus) {
  const auto own = std::ranges::find_if(stalls, [&](const NcclStall& each) {
    return each.operation == call.operation && each.algorithm == plan.algorithm &&
           each.protocol == plan.protocol && each.gpus.value_or(gpus) == gpus && each.from <= call.total() &&
           call.total() <= each.up_to;
  });
  return own == stalls.end() ? Time() : own->time;
}

/// Halves a chunk, though not below `least`, until the vector has `wanted` of them.
Bytes halved_for(Bytes chunk, Bytes least, Bytes size, double wanted) {
  while (chunk > least && size / chunk < wanted) {
    chunk = chunk / 2;
  }
  return chunk;
}

}  // namespace

std::span<const NcclAlgorithm> nccl_algorithms(Collective operation) {
  using enum NcclAlgorithm;
  static constexpr std::array all{tree, collnet_direct, collnet_chain, nvls, nvls_tree, ring, pat};
  switch (operation) {
    case Collective::allreduce:
      return std::span(all).first(6);
    case Collective::allgather:
    case Collective::reduce_scatter:
    case Collective::reduce_scatter_block:
      return std::span(all).last(2);
    case Collective::bcast:
    case Collective::reduce:
      return std::span(all).subspan(5, 1);
    default:
      return {};
  }
}

std::optional<NcclAlgorithm> nccl_algorithm_named(Collective operation, std::string_view name) {
  const std::span<const NcclAlgorithm> all = nccl_algorithms(operation);
  const auto found = std::ranges::find_if(all, [name](NcclAlgorithm each) { return name_of(each) == name; });
  return found == all.end() ? std::nullopt : std::optional(*found);
}

bool NcclTuning::uses_collnet(NcclAlgorithm algorithm) const {
  return algorithm == NcclAlgorithm::collnet_direct || algorithm == NcclAlgorithm::collnet_chain ||
         (algorithm == NcclAlgorithm::nvls && topology_.node_count() > 1);
}

std::string NcclTuning::lacks(NcclAlgorithm algorithm, const Call& call,
                              const std::string& switches_lack) const {
  const Gpu& gpu = topology_.gpu();
  const bool is_switched = gpu.interconnect == GpuInterconnect::switched;
  const bool nvls = is_nvls(algorithm);
  const bool is_plain =
      call.combines == Operator::sum || call.combines == Operator::min || call.combines == Operator::max;
  const std::initializer_list<std::pair<bool, std::string_view>> needs{
      {(algorithm == NcclAlgorithm::nvls_tree || uses_collnet(algorithm)) && topology_.node_count() == 1,
       "several nodes that no NVLink joins"},
      {nvls && (!is_switched || gpu.multicast_efficiency == 0), "GPUs on a switch that can reduce"},
      {nvls && topology_.graph(algorithm).channels < 2, "two GPUs or more on each node, and as many NICs"},
      {nvls && (!is_plain || call.element < Bytes(2)),
       "a sum, minimum or maximum of numbers of 16 bits or more"},
      {algorithm == NcclAlgorithm::collnet_direct && !is_switched, "GPUs on a switch"},
      {algorithm == NcclAlgorithm::collnet_direct && topology_.ranks() > 8 * topology_.node_count(),
       "at most 8 GPUs on a node"},
      {uses_collnet(algorithm) && !switches_lack.empty(), switches_lack},
      {algorithm == NcclAlgorithm::pat && topology_.ranks() != topology_.node_count(),
       "one GPU on each node"},
      {algorithm == NcclAlgorithm::pat && !call.blocks.are_equal(), "equal blocks"}};
  const auto* found = std::ranges::find(needs, true, &std::pair<bool, std::string_view>::first);
  return found == needs.end() ? "" : std::string(found->second);
}

bool NcclTuning::is_enabled(NcclAlgorithm algorithm) const {
  const int first_version = algorithm == NcclAlgorithm::nvls ? 17 : 18;
  return (!uses_collnet(algorithm) || settings_.collnet) &&
         (!is_nvls(algorithm) || (settings_.nvls && settings_.version >= first_version)) &&
         (algorithm != NcclAlgorithm::pat || settings_.version >= 23);
}

bool NcclTuning::allows(NcclAlgorithm algorithm, NcclProtocol protocol) const {
  if (algorithm != NcclAlgorithm::ring && algorithm != NcclAlgorithm::tree) {
    return protocol == NcclProtocol::simple;
  }
  if (settings_.protocol || protocol != NcclProtocol::ll128) {
    return protocol == settings_.protocol.value_or(protocol);
  }
  // LL128 needs 128 B to be written in order, which NCCL trusts only of some paths.
  const Gpu& gpu = topology_.gpu();
  const bool is_safe_within =
      gpu.interconnect != GpuInterconnect::pcie || topology_.ranks() == topology_.node_count();
  const bool is_safe_between = topology_.node_count() == 1 || !gpu.nic_behind_cpu || settings_.version >= 27;
  return settings_.ll128.value_or(is_safe_within && is_safe_between);
}

double NcclTuning::latency(Collective operation, NcclAlgorithm algorithm, NcclProtocol protocol) const {
  using enum NcclAlgorithm;
  const auto column = static_cast<std::size_t>(protocol);
  const int nodes = topology_.node_count();
  const int others = topology_.ranks() / nodes - 1;
  const Latencies& own = nominal_latencies.at(static_cast<std::size_t>(algorithm));
  double within = (topology_.gpu().interconnect == GpuInterconnect::pcie ? own.pcie : own.nvlink).at(column);
  double between = (others == 0 ? nominal_latencies.front() : own).network.at(column);
  const int version = settings_.version;
  if (algorithm == tree && protocol == NcclProtocol::simple &&
      (version < 18 || (version > 18 && version < 23))) {
    within = between = 28;
  }
  between = algorithm == nvls_tree && version < 29 ? 14 : between;
  const double base = own.base.at(column);
  const int levels = floor_log2(nodes);
  switch (algorithm) {
    case tree:
      return base + 2 * (others * within + levels * between);
    case collnet_direct:
      return 2 * (std::min(others, 1) * within + others * 0.4) + between;
    case collnet_chain:
      return 2 * others * within + between;
    case nvls:
      return within + (nodes > 1 ? between : 0);
    case nvls_tree:
      return within + 2 * levels * between;
    case pat:
      return base + levels * between / 3.5 + 2.8 * topology_.ranks();
    default:
      break;
  }
  if (has_root(operation)) {
    const int hops = topology_.ring_paths() > 1 ? topology_.ranks() : 1;
    return base + hops * (nodes > 1 ? own.network.at(column) : within);
  }
  if (nodes > 1) {  // a proxy has to post each step's message
    within = std::max(within, protocol == NcclProtocol::simple ? 3.0 : 1.0);
  }
  const int crossings = ring_steps(operation, nodes);
  return base + (ring_steps(operation, topology_.ranks()) - crossings) * within + crossings * between;
}

double NcclTuning::nvls_bandwidth(NcclAlgorithm algorithm) const {
  const NcclGraph graph = topology_.graph(algorithm);
  const double efficiency = topology_.gpu().generation == GpuGeneration::blackwell ? 0.74 : 0.85;
  const double within = 2 * efficiency * graph.within * (graph.channels - 1) / graph.channels;
  if (algorithm == NcclAlgorithm::nvls) {
    return graph.channels * (topology_.node_count() > 1 ? std::min(within, graph.between) : within);
  }
  return graph.channels * std::min({within, graph.between * (topology_.node_count() == 2 ? 2 : 1),
                                    cap_of(nvls_tree_caps, topology_)});
}

double NcclTuning::bus_bandwidth(NcclAlgorithm algorithm, NcclProtocol protocol) const {
  using enum NcclAlgorithm;
  const NcclGraph graph = topology_.graph(algorithm);
  const int nodes = topology_.node_count();
  const double all = graph.channels * (nodes <= 2 || uses_collnet(algorithm) ? graph.within : graph.between);
  const auto capped = [&](double rate, const Caps& caps) {
    return std::min(rate, graph.channels * cap_of(caps, topology_));
  };
  switch (algorithm) {
    case ring:
      return ByProtocol{std::min(all / 2, cap_of(ll_caps, topology_)), capped(0.92 * all, ring_ll128_caps),
                        all}
          .at(static_cast<std::size_t>(protocol));
    case tree: {
      const double simple = capped(0.92 * all, tree_caps);
      const ByProtocol rates{std::min(simple / 3.8, cap_of(ll_caps, topology_)),
                             capped(simple * (nodes == 1 ? 7.0 / 9 : 15.0 / 16), tree_ll128_caps), simple};
      return rates.at(static_cast<std::size_t>(protocol)) * (topology_.ranks() == nodes ? 0.85 : 1);
    }
    case collnet_direct:
      return all * 2 / (1 + 1.0 * topology_.ranks() / nodes / graph.channels) *
             (topology_.gpu().generation == GpuGeneration::ampere ? 1 : 0.85);
    case collnet_chain:
      return all;
    case pat:
      return 0.75 * all;
    default:
      return nvls_bandwidth(algorithm);
  }
}

double NcclTuning::estimate(Collective operation, NcclAlgorithm algorithm, NcclProtocol protocol,
                            Bytes size) const {
  const int ranks = topology_.ranks();
  double bandwidth = bus_bandwidth(algorithm, protocol);
  if (algorithm == NcclAlgorithm::ring || is_nvls(algorithm)) {
    bandwidth *= 1.0 * ranks / ring_steps(operation, ranks);
  } else if (algorithm != NcclAlgorithm::pat) {
    bandwidth /= 2;
  }
  const std::array<int, 23>& tenths = tree_tenths.at(static_cast<std::size_t>(protocol));
  if (const int doublings = floor_log2(size.count() / 64);
      algorithm == NcclAlgorithm::tree && doublings < std::ssize(tenths)) {
    bandwidth *= tenths.at(doublings) / 10.0;
  }
  const bool has_plateau = algorithm == NcclAlgorithm::ring && protocol == NcclProtocol::simple &&
                           topology_.node_count() > 1 && operation == Collective::allreduce &&
                           size >= Bytes(64) * topology_.channels() * ranks;
  return latency(operation, algorithm, protocol) * (has_plateau ? 1.4 : 1) +
         static_cast<double>(size.count()) / (1000 * bandwidth);
}

int NcclTuning::channels_for(const NcclPlan& plan, const Call& call) const {
  if (settings_.channels) {
    return *settings_.channels;
  }
  const bool is_ring = plan.algorithm == NcclAlgorithm::ring;
  const bool is_ll = plan.protocol == NcclProtocol::ll;
  std::int64_t channels = topology_.channels();
  if (is_nvls(plan.algorithm)) {
    channels = uses_collnet(plan.algorithm) ? std::min(topology_.nvls_channels(), topology_.channels())
                                            : topology_.nvls_channels();
  } else {
    const Bytes least =
        uses_collnet(plan.algorithm) ? kibibytes(256) : traits_of(plan.protocol).earns_channel;
    channels = std::min(channels,
                        call.total().count() / (least.count() * (is_ring && is_ll ? topology_.ranks() : 1)));
  }
  // A channel also gets at least 32 KiB of traffic, in which NCCL counts an allreduce twice and LL four
  // times.
  const Bytes traffic = call.total() * (call.operation == Collective::allreduce ? 2 : 1) * (is_ll ? 4 : 1);
  return static_cast<int>(std::max<std::int64_t>(std::min(channels, traffic.in_whole(kibibytes(32))), 1));
}

Bytes NcclTuning::chunk_for(const NcclPlan& plan, const Call& call) const {
  using enum NcclAlgorithm;
  const Bytes slot = traits_of(plan.protocol).slot;
  const Bytes each = call.total() / plan.channels;
  const Bytes of_head = each / topology_.graph(nvls).channels;
  const double local = 1.0 * topology_.ranks() / topology_.node_count();
  switch (plan.algorithm) {
    case ring:
      return plan.protocol == NcclProtocol::simple && !has_root(call.operation) ? slot * 4 : slot;
    case tree: {
      const double depth = (1 + floor_log2(topology_.node_count()) + 0.1 * local) / local;
      return plan.protocol != NcclProtocol::ll128
                 ? slot
                 : halved_for(halved_for(slot, kibibytes(128), each, 64 * depth), kibibytes(32), each,
                              16 * depth);
    }
    case collnet_direct:
      return halved_for(halved_for(slot, kibibytes(128), of_head, 64), kibibytes(32), of_head, 8);
    case collnet_chain:
      return halved_for(
          halved_for(halved_for(slot / 2, kibibytes(128), each, 64 * local), kibibytes(64), each, 8 * local),
          kibibytes(32), each, local);
    case nvls:
      return halved_for(
          halved_for(halved_for(slot / 4, kibibytes(64), of_head, 64), kibibytes(32), of_head, 8),
          kibibytes(16), of_head, 2);
    case nvls_tree:
      return halved_for(halved_for(slot / (topology_.node_count() >= 4 ? 8 : 4), kibibytes(64), of_head, 4),
                        kibibytes(32), of_head, 1);
    default:
      return halved_for(slot, kibibytes(64), each, call.operation == Collective::allgather ? 32 : 16);
  }
}

std::vector<NcclPlan> NcclTuning::ranked_plans(const Call& call, const auto& is_open) const {
  std::vector<NcclPlan> plans;
  for (const NcclAlgorithm algorithm : nccl_algorithms(call.operation)) {
    for (const NcclProtocol protocol : {NcclProtocol::ll, NcclProtocol::ll128, NcclProtocol::simple}) {
      if (allows(algorithm, protocol) && is_open(algorithm, protocol)) {
        NcclPlan& plan = plans.emplace_back(NcclPlan{algorithm, protocol});
        plan.channels = channels_for(plan, call);
        plan.chunk = chunk_for(plan, call);
        if (const int nodes = topology_.node_count(); nodes > 1) {
          plan.stall = stall_of(settings_.stalls, plan, call, topology_.ranks() / nodes);
        }
      }
    }
  }
  std::ranges::stable_sort(plans, {}, [&](const NcclPlan& plan) {
    return estimate(call.operation, plan.algorithm, plan.protocol, call.total());
  });
  return plans;
}

std::vector<NcclPlan> NcclTuning::enabled_plans(const Call& call, const std::string& switches_lack) const {
  return ranked_plans(call, [&](NcclAlgorithm algorithm, NcclProtocol protocol) {
    return is_enabled(algorithm) && protocol == settings_.protocol.value_or(protocol) &&
           lacks(algorithm, call, switches_lack).empty();
  });
}

NcclPlan NcclTuning::plan(const Call& call, std::optional<NcclAlgorithm> asked,
                          const std::string& switches_lack) const {
  if (const std::string missing = asked ? lacks(*asked, call, switches_lack) : "";
      !asked || !missing.empty()) {
    NcclPlan plan = enabled_plans(call, switches_lack).front();
    plan.fallback = asked ? fmt::format("{} needs {}", name_of(*asked), missing) : "";
    return plan;
  }
  NcclPlan plan = ranked_plans(call, [asked](NcclAlgorithm algorithm, NcclProtocol /*protocol*/) {
                    return algorithm == asked;
                  }).front();
  if (settings_.protocol && plan.protocol != settings_.protocol) {
    plan.fallback = fmt::format("{} needs a ring or a tree", name_of(*settings_.protocol));
  }
  return plan;
}

}  // namespace hopcast
