#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace hopcast {

/// What the readers, the comparison and the calibration need to know about a kind of benchmark.
struct BenchmarkTraits {
  std::string_view name;           ///< The type of the workload that simulates it
  bool is_between_pairs = false;   ///< Pairs of ranks exchange messages, and nothing else happens
  bool pairs_all_ranks = false;    ///< Unless the log gives `pairs`, every rank is in a pair
  bool times_latency = false;      ///< The time is half the round trip of one message
  bool times_bandwidth = false;    ///< The time is that of a window of messages, all posted at once
  bool shows_message_gap = false;  ///< Messages leave back to back, which shows the time between two
  bool is_local = false;           ///< Ranks copy or reduce in their own memory, and send nothing
  bool is_one_sided = false;       ///< The time is that of one RMA operation
  bool is_fitted = true;           ///< Calibration uses its measurements
  int default_window = 1;
};

/// The benchmarks other than collectives. To let measurements name a new workload, add its row here.
inline constexpr auto benchmark_traits = std::to_array<BenchmarkTraits>({
    {.name = "ping-pong", .is_between_pairs = true, .pairs_all_ranks = true, .times_latency = true},
    {.name = "stream",
     .is_between_pairs = true,
     .pairs_all_ranks = true,
     .times_bandwidth = true,
     .shows_message_gap = true,
     .default_window = 64},
    {.name = "round-trip", .is_between_pairs = true, .shows_message_gap = true},
    {.name = "dissemination"},
    {.name = "ring-shift"},
    {.name = "incast"},
    {.name = "permutation"},
    {.name = "rdma", .is_between_pairs = true},
    {.name = "local", .is_local = true},
    {.name = "overlap", .is_fitted = false},
    {.name = "halo", .is_fitted = false},
    {.name = "one-sided", .is_one_sided = true, .is_fitted = false},
});

/// A collective, or any other name without a row, gets the defaults.
constexpr BenchmarkTraits traits_of_benchmark(std::string_view name) {
  const auto* const row = std::ranges::find(benchmark_traits, name, &BenchmarkTraits::name);
  return row == benchmark_traits.end() ? BenchmarkTraits() : *row;
}

}  // namespace hopcast
