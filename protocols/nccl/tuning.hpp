#pragma once

#include <string>

#include "protocols/collectives/call.hpp"
#include "protocols/nccl/topology.hpp"

namespace hopcast {

/// How NCCL runs one collective.
struct NcclPlan {
  NcclAlgorithm algorithm = NcclAlgorithm::ring;
  NcclProtocol protocol = NcclProtocol::simple;
  int channels = 1;
  /// The most payload that a channel moves in one step.
  Bytes chunk;
  /// See NcclStall.
  Time stall;
  /// Why the algorithm or protocol that was asked for does not run; empty if it does.
  std::string fallback;
};

/// The algorithms that NCCL has for an operation; none if it is made of sends and receives.
std::span<const NcclAlgorithm> nccl_algorithms(Collective operation);
std::optional<NcclAlgorithm> nccl_algorithm_named(Collective operation, std::string_view name);

/// Chooses as NCCL does: by the least time that its own formulas give (src/graph/tuning.cc, src/enqueue.cc).
/// They only choose, and no simulated time comes from them.
class NcclTuning {
 public:
  NcclTuning(const NcclTopology& topology, const NcclSettings& settings)
      : topology_(topology), settings_(settings) {}

  /// `switches_lack` is what the network lacks for CollNet, as text that follows "it needs"; empty if
  /// nothing.
  NcclPlan plan(const Call& call, std::optional<NcclAlgorithm> asked, const std::string& switches_lack) const;

  /// Each algorithm and protocol that NCCL may choose for the call, in the order of its estimates.
  std::vector<NcclPlan> enabled_plans(const Call& call, const std::string& switches_lack) const;

  /// NCCL's estimate, in microseconds. `size` is that of the whole vector.
  double estimate(Collective operation, NcclAlgorithm algorithm, NcclProtocol protocol, Bytes size) const;

  /// Whether an algorithm aggregates in the network's switches.
  bool uses_collnet(NcclAlgorithm algorithm) const;

 private:
  std::string lacks(NcclAlgorithm algorithm, const Call& call, const std::string& switches_lack) const;
  bool is_enabled(NcclAlgorithm algorithm) const;
  bool allows(NcclAlgorithm algorithm, NcclProtocol protocol) const;
  double latency(Collective operation, NcclAlgorithm algorithm, NcclProtocol protocol) const;
  double bus_bandwidth(NcclAlgorithm algorithm, NcclProtocol protocol) const;
  double nvls_bandwidth(NcclAlgorithm algorithm) const;
  std::vector<NcclPlan> ranked_plans(const Call& call, const auto& is_open) const;
  int channels_for(const NcclPlan& plan, const Call& call) const;
  Bytes chunk_for(const NcclPlan& plan, const Call& call) const;

  const NcclTopology& topology_;
  const NcclSettings& settings_;
};

}  // namespace hopcast
