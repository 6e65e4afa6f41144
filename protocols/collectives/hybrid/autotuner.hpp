#pragma once

#include <span>
#include <string_view>

#include "protocols/collectives/call.hpp"
#include "protocols/runtime/services.hpp"

namespace hopcast {

/// A run autotunes at most so many different calls. The cost model alone plans the later ones.
constexpr int most_autotuned_calls = 16;

/// Whether the trial runs of a call are cheap enough. Their messages grow with the ranks and with the size.
bool is_worth_autotuning(const Machine& machine, const Call& call);

/// Times the cost model's plan and each plain algorithm, as an autotuning library does before a job: all the
/// `groups` run the call at once, on a quiet copy of the machine. Returns the fastest algorithm, or nothing
/// if none is clearly faster than the plan. The trial runs only choose, and give no time.
std::string_view autotune(const Services& services, std::span<const Group> groups, const Call& call);

}  // namespace hopcast
