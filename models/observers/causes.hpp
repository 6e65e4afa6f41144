#pragma once

#include <array>
#include <string_view>

#include "sim/units/quantities.hpp"

namespace hopcast {

/// Why time passes.
enum class Cause : std::uint8_t { computation, overhead, latency, bandwidth, queueing, progress, late_start };
inline constexpr std::array<std::string_view, 7> cause_names{
    "computation", "overhead", "latency", "bandwidth", "queueing", "progress", "late_start"};

/// A time for each Cause.
using Causes = std::array<Time, cause_names.size()>;

constexpr Causes only(Cause cause, Time time) {
  Causes causes{};
  causes.at(static_cast<std::size_t>(cause)) = time;
  return causes;
}

}  // namespace hopcast
