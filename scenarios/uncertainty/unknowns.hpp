#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace hopcast {

/// The things that a prediction's interval rests on.
enum class Unknown : std::uint8_t {
  // Costs, each known to within a factor.
  latency,
  overhead,
  gap,
  bandwidth,
  shared_memory,
  memory,
  core,
  background,
  // Facts that nobody has stated.
  library,
  topology,
  placement,
  // The model's own error.
  model,
  algorithm,
  misfit
};

/// The part of a machine that an unknown belongs to. Measurements on few nodes settle the node, but leave
/// more and more of the network open as a job grows, and say nothing of the fabric.
enum class Scope : std::uint8_t { node, network, fabric, none };

struct UnknownTraits {
  Unknown unknown;
  /// Its name in results, and under the key `uncertainty`.
  const char* name;
  const char* about;
  Scope scope = Scope::none;
  /// The key that states it.
  const char* key = "";
  /// For a cost: the factor, either way, within which we assume that four in five machines of a preset's kind
  /// lie.
  double usual_factor = 1;
  /// Two predictions share it only if they have the same network, or only if they run the same algorithm.
  bool is_of_network = false;
  bool is_of_call = false;
};

// clang-format off
inline constexpr auto unknown_traits = std::to_array<UnknownTraits>({
  {Unknown::latency,       "latency",       "The time of a short message between nodes", Scope::network, "machine.loggp.L", 1.4, true},
  {Unknown::overhead,      "overhead",      "The cores' part of that time, o and O",     Scope::network, "machine.loggp.o", 1.8, true},
  {Unknown::gap,           "gap",           "A NIC's time between messages, g",          Scope::network, "machine.loggp.g", 3, true},
  {Unknown::bandwidth,     "bandwidth",     "The network's time for each byte",          Scope::network, "machine.loggp.G", 1.1, true},
  {Unknown::shared_memory, "shared_memory", "The costs of messages within a node",       Scope::node,    "machine.node.shared_memory.loggp", 2},
  {Unknown::memory,        "memory",        "The bandwidths of memory and cache",        Scope::node,    "machine.node.memory_bandwidth", 2.5},
  {Unknown::core,          "core",          "A core's rates of copying and reducing",    Scope::node,    "machine.node.reduce", 2},
  {Unknown::background,    "background",    "How much other jobs slow the network",      Scope::fabric,  "background", 1, true},
  {Unknown::library,       "library",       "Which MPI library chooses the algorithms",  Scope::network, "mpi.library"},
  {Unknown::topology,      "topology",      "Whether the fabric is tapered",             Scope::fabric,  "machine.topology"},
  {Unknown::placement,     "placement",     "Whether the job's nodes are neighbours",    Scope::fabric,  "machine.placement"},
  {Unknown::model,         "model",         "The model's error this far from the measurements"},
  {Unknown::algorithm,     "algorithm",     "The model's error that is peculiar to this algorithm", Scope::none, "", 1, false, true},
  {Unknown::misfit,        "misfit",        "The fit's error on the nearest measurements",    Scope::none, "", 1, false, true},
});
// clang-format on

/// What a cost stands for under NCCL: the key that states it, and the usual factor. The other costs have no
/// part there.
struct GpuCost {
  Unknown unknown;
  const char* key;
  double usual_factor;
};
inline constexpr auto gpu_costs =
    std::to_array<GpuCost>({{Unknown::latency, "mpi.nccl.ll.proxy", 1.5},
                            {Unknown::bandwidth, "machine.loggp.G", 1.15},
                            {Unknown::shared_memory, "mpi.nccl.ll.start", 1.4},
                            {Unknown::memory, "machine.node.gpu.link_efficiency", 1.1},
                            {Unknown::background, "background", 1}});

/// A cost as it is under NCCL, or else as it is under MPI.
constexpr UnknownTraits as_in_library(UnknownTraits cost, bool is_nccl) {
  if (is_nccl) {
    const auto* own = std::ranges::find(gpu_costs, cost.unknown, &GpuCost::unknown);
    cost.key = own == gpu_costs.end() ? cost.key : own->key;
    cost.usual_factor = own == gpu_costs.end() ? 1 : own->usual_factor;
  }
  return cost;
}

inline constexpr auto uncertain_costs = std::span(unknown_traits).first<8>();
inline constexpr auto uncertain_facts = std::span(unknown_traits).subspan<uncertain_costs.size(), 3>();
/// The costs and the facts, which a simulation can vary.
inline constexpr auto uncertain_inputs =
    std::span(unknown_traits).first<uncertain_costs.size() + uncertain_facts.size()>();

static_assert(std::ranges::all_of(uncertain_inputs,
                                  [](const UnknownTraits& each) { return *each.key != 0; }) &&
              uncertain_facts.front().unknown == Unknown::library &&
              std::ranges::is_sorted(unknown_traits, {}, &UnknownTraits::unknown));

/// A value for each unknown.
template <class T>
struct ByUnknown {
  std::array<T, unknown_traits.size()> values{};

  T& operator[](Unknown unknown) { return values.at(static_cast<std::size_t>(unknown)); }
  const T& operator[](Unknown unknown) const { return values.at(static_cast<std::size_t>(unknown)); }
};

}  // namespace hopcast
