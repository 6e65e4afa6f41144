// Measured curves of NCCL often have a stretch of sizes that is several times too slow, mostly under LL, and
// which larger jobs show at about the same sizes and by about the same time.

#include <cmath>

#include "sim/process/parallel.hpp"
#include "sim/units/percentile.hpp"
#include "validation/calibration/nccl_calibration.hpp"

namespace hopcast {
namespace {

/// A smaller miss is left to the interval.
constexpr double least_stall_ratio = 1.5;
/// A stall holds for sizes up to so many times beyond the measured ones of its algorithm and protocol.
constexpr int stall_reach = 4;

/// The last is NcclStall::gpus.
using StallKind = std::tuple<Collective, NcclAlgorithm, NcclProtocol, int>;

template <class Enum>
std::optional<Enum> first_named(std::span<const std::string_view> names, const auto& matches) {
  const auto found = std::ranges::find_if(names, matches);
  return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

/// Nothing if no kernel of NCCL's ran.
std::optional<StallKind> kind_of(const Case& each, const Prediction& prediction) {
  const auto algorithm = first_named<NcclAlgorithm>(
      nccl_algorithm_names, [&](std::string_view name) { return name == prediction.algorithm; });
  const auto protocol = first_named<NcclProtocol>(nccl_protocol_names, [&](std::string_view name) {
    return prediction.tuning.starts_with("protocol=" + std::string(name) + " ");
  });
  const Experiment& run = each.experiment;
  const int domains = (run.nodes - 1) / each.scenario.machine.model.node.gpu->domain + 1;
  const int gpus = std::max(static_cast<int>(run.ranks / run.count("groups", 1) / domains), 1);
  return algorithm && protocol ? std::optional(StallKind{*run.collective(), *algorithm, *protocol, gpus})
                               : std::nullopt;
}

Bytes half_way(Bytes a, Bytes b) { return a.scaled(std::sqrt(b / a)); }

}  // namespace

void learn_stalls(CalibrationState& state, const Cases& between_nodes) {
  if (state.known.gives("mpi.nccl.stalls")) {
    return;
  }
  std::vector<Prediction> predictions(between_nodes.size());
  in_parallel(predictions.size(), state.effort.threads,
              [&](std::size_t index) { predictions[index] = between_nodes[index]->simulate(state.model); });
  std::map<StallKind, std::map<Bytes, std::vector<double>>> excesses;
  for (auto prediction = predictions.begin(); const Case* each : between_nodes) {
    const Experiment& run = each->experiment;
    const double predicted = prediction->time(each->observations.back().statistic);
    if (const std::optional<StallKind> kind = kind_of(*each, *prediction++)) {
      const Bytes total =
          run.size * (is_sized_by_block(*run.collective()) ? run.ranks / run.count("groups", 1) : 1);
      excesses[*kind][total].push_back(
          each->time_us() > least_stall_ratio * predicted ? each->time_us() - predicted : 0);
    }
  }
  for (const auto& [kind, by_size] : excesses) {
    for (auto own = by_size.begin(); own != by_size.end(); ++own) {
      const Bytes size = own->first;
      const auto next = std::next(own);
      if (const double excess = median(own->second); excess > 0) {
        state.model.mpi.nccl->stalls.push_back(
            {std::get<0>(kind), std::get<1>(kind), std::get<2>(kind), std::get<3>(kind),
             own == by_size.begin() ? size / stall_reach : half_way(std::prev(own)->first, size) + Bytes(1),
             next == by_size.end() ? size * stall_reach : half_way(size, next->first),
             microseconds(std::llround(excess))});
      }
    }
  }
}

}  // namespace hopcast
