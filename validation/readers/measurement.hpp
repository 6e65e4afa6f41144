#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocols/collectives/call.hpp"
#include "scenarios/results/result.hpp"
#include "scenarios/workloads/method.hpp"
#include "sim/units/quantities.hpp"
#include "validation/readers/benchmark_traits.hpp"

namespace hopcast {

/// How a benchmark combines the times of its ranks.
enum class Statistic : std::uint8_t { min, mean, max };
inline constexpr std::array<std::string_view, 3> statistic_names{"min", "mean", "max"};

enum class RankMapping : std::uint8_t { block, cyclic, same_socket, cross_socket };
constexpr bool is_by_socket(RankMapping mapping) {
  return mapping == RankMapping::same_socket || mapping == RankMapping::cross_socket;
}
inline constexpr std::array<std::string_view, 4> seating_names{"block", "cyclic", "same-socket",
                                                               "cross-socket"};

inline constexpr std::array<std::string_view, 2> protocol_names{"eager", "rendezvous"};

/// The columns that are keys of the benchmark's workload.
inline constexpr std::array<std::string_view, 16> workload_columns{
    "operation", "verb",  "sync",   "pairs",      "peer",    "window", "bidirectional", "acknowledged",
    "delay",     "steps", "groups", "neighbours", "targets", "root",   "nonblocking",   "alternating"};
/// More keys, which only a collective has. Their columns follow `protocol`.
inline constexpr std::array<std::string_view, 2> collective_columns{"datatype", "grouping"};

/// The last columns. All but `background` are keys of a workload. That one is the size of the messages that
/// another job streams meanwhile: the measured job has the even nodes, and the other job the odd ones.
inline constexpr std::array<std::string_view, 6> further_columns{"ports", "side",    "first",
                                                                 "lead",  "compute", "background"};

/// The columns of a measurement of NCCL: the type of its GPU, and keys of mpi.nccl such as "protocol=ll".
inline constexpr std::array<std::string_view, 2> nccl_columns{"gpu", "nccl"};

/// What was run.
struct Experiment {
  /// A workload type or a collective operation.
  std::string benchmark;
  std::string algorithm;
  int nodes = 0;
  int ranks_per_node = 0;
  /// The number of ranks that take part.
  int ranks = 0;
  RankMapping seating = RankMapping::block;
  Method method = Method::once;
  /// The workload's keys, named as in `workload_columns`, `collective_columns` and `further_columns`, and
  /// those of `nccl_columns`.
  std::map<std::string, std::string> keys;
  Bytes size;
  /// The collective's root moves on by one rank in each iteration.
  bool shifts_root = false;

  friend auto operator<=>(const Experiment&, const Experiment&) = default;

  std::optional<Collective> collective() const { return collective_named(benchmark); }
  BenchmarkTraits traits() const { return traits_of_benchmark(benchmark); }
  bool is_of_nccl() const { return keys.contains("gpu"); }
  bool is_between_pairs() const { return traits().is_between_pairs; }
  std::int64_t count(const std::string& key, std::int64_t otherwise) const;
  /// The key `window`, or else the benchmark's default.
  std::int64_t window() const { return count("window", traits().default_window); }
  bool flag(const std::string& key) const;
  /// The experiment without its size, which identifies the curve that it lies on.
  Experiment series() const;
  /// "stream (pairs=4)", for people.
  std::string title() const;
};

struct Measurement : Experiment {
  Statistic statistic = Statistic::max;
  double time_us = 0;
  std::string file;
  int line = 0;
  /// Whether the send was seen to end without its receive, where the benchmark tried that.
  std::optional<bool> is_eager;
};

/// A row of measurement CSV.
NamedCells columns_of(const Measurement& measurement);

/// The canonical spelling of a benchmark's name. Throws InputError if it is unknown.
std::string benchmark_named(std::string_view name);

/// The index of `name`, whatever its letter case. Throws InputError.
std::size_t index_among(std::span<const std::string_view> names, std::string_view name);

}  // namespace hopcast
