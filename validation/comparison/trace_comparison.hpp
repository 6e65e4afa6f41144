#pragma once

#include "scenarios/sweeps/run.hpp"

namespace hopcast {

/// A recorded program as replayed, beside a measured run of it.
struct TraceComparison {
  struct Pair {
    double measured_us;
    double predicted_us;

    /// Signed, as a share of the measured time; nothing if that is zero.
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
    /// The mean over the ranks.
    Pair time;
  };

  /// Of the slowest rank.
  Pair total;
  // Means over the ranks.
  Pair communication;
  Pair computation;
  std::vector<Rank> ranks;
  /// The longest first.
  std::vector<Call> calls;
  std::vector<std::string> notes;
};

/// With the trace's own times, or with those of another trace of the same program. Throws InputError.
TraceComparison compare_trace(const ScenarioSet& scenario, const std::filesystem::path& measured = {});

}  // namespace hopcast
