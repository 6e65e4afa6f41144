#pragma once

#include "scenarios/tuning/tuner.hpp"

namespace hopcast {

/// The operations for which NCCL's tuner plugins are asked.
inline constexpr std::array nccl_tuned_operations{Collective::bcast, Collective::reduce,
                                                  Collective::allgather, Collective::reduce_scatter,
                                                  Collective::allreduce};

/// Simulates each algorithm and protocol that NCCL has enabled, for each call of `sets`. It adds the calls to
/// `result`, and the file of NCCL's example tuner. Throws InputError.
void tune_nccl(std::span<const ScenarioSet> sets, int threads, const OnProgress& on_progress,
               TuningResult& result);

}  // namespace hopcast
