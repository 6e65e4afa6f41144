#pragma once

#include "scenarios/workloads/workload.hpp"

namespace hopcast {

/// The other jobs on a machine, and how long the timed one may take beside them.
struct Neighbours {
  std::span<const Background> jobs;
  Time time_limit;
};

struct JobOutcome : WorkloadOutcome {
  /// The messages of all iterations, as a measure of the effort.
  std::int64_t all_messages = outcome.messages;
};

/// Whether a method goes on after its first iteration. That starts from rest, which a benchmark's do not.
/// Behind a barrier this matters only to short runs; in a loop also to any collective, whose calls may
/// overlap.
bool is_repeated(Method method, const Outcome& first);

/// Times a workload on the first `ranks` ranks, by its method. This is the one path of `run`, `validate` and
/// `calibrate`. Under a method that repeats it, the times are the means of the iterations, and all else is
/// from the first.
JobOutcome run_job(Machine machine, const MpiSettings& mpi, const ChosenWorkload& work, int ranks,
                   const Detail& detail = {}, const Neighbours& neighbours = {});

}  // namespace hopcast
