#pragma once

#include "scenarios/sweeps/run.hpp"

namespace hopcast {

/// A recorded program as replayed, beside a measured run of it.
struct TraceComparison {
  struct Pair {
    double measured_us;
    double predicted_us;

    /// The signed error as a share of the measured time; nothing if that is zero.
    std::optional<double> error() const {
      return measured_us > 0 ? std::optional(predicted_us / measured_us - 1) : std::nullopt;
    }
  };
  struct Rank {
    Pair total;
    Pair communication;
  };
  struct Call {
    std::string name;
    std::int64_t count;
    /// The time in this call, as the mean over the ranks.
    Pair time;
  };

  /// The slowest rank's time.
  Pair total;
  // Means over the ranks.
  Pair communication;
  Pair computation;
  std::vector<Rank> ranks;
  /// The kinds of call, with the longest measured time first.
  std::vector<Call> calls;
  std::vector<std::string> notes;
};

/// Compares a replay with the trace's own times, or with another trace of the program. Throws InputError.
TraceComparison compare_trace(const ScenarioSet& scenario, const std::filesystem::path& measured = {});

}  // namespace hopcast
