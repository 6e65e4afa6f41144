#pragma once

#include <span>
#include <string_view>

#include "protocols/collectives/call.hpp"
#include "protocols/runtime/services.hpp"

namespace hopcast {

/// Above this many ranks the trial runs would cost too much, and the cost model decides alone.
constexpr int most_autotuned_ranks = 2048;

/// Times the cost model's plan and each plain algorithm, as an autotuning library does before a job: all the
/// `groups` run the call at once, on a quiet copy of the machine. Returns the fastest algorithm, or nothing
/// if none is clearly faster than the plan. The trial runs only choose, and give no time.
std::string_view autotune(const Services& services, std::span<const Group> groups, const Call& call);

}  // namespace hopcast
