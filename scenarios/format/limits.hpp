#pragma once

#include "sim/units/quantities.hpp"

namespace hopcast {

// docs/scenarios.md lists these for users.
constexpr int most_ranks = 1 << 24;
constexpr int most_rails = 64;
constexpr int most_sites = 256;
constexpr int most_repetitions = 1'000'000;
constexpr int most_cores_per_rank = 256;
/// The limit on a machine's NICs, and separately on its cores.
constexpr std::int64_t most_devices = 1 << 25;

/// The limit on a program's steps, summed over all ranks.
constexpr double most_program_calls = 1e10;

constexpr Bytes largest_message = gibibytes(1024);
constexpr Bytes longest_scenario_file = mebibytes(16);
constexpr Bytes longest_trace_file = gibibytes(4);
constexpr int longest_extends_chain = 16;

}  // namespace hopcast
