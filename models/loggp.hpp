#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "sim/quantities.hpp"

namespace hopcast {

/// The size that G is charged for: the first byte arrives with the latency.
constexpr Bytes after_first_byte(Bytes size) { return std::max(size - Bytes(1), Bytes()); }

/// LogGP (Alexandrov, Ionescu, Schauser and Scheiman, 1995) with a cost per byte on the core.
struct LogGP {
  /// The largest size that these values hold for; none in the last range.
  std::optional<Bytes> up_to;
  Time latency;           ///< L
  Time send_overhead;     ///< o at the sender
  Time receive_overhead;  ///< o at the receiver
  Time gap;               ///< g
  /// G. Without it the link's rate alone sets the pace.
  std::optional<Rate> gap_per_byte;
  Rate overhead_per_byte;  ///< O

  Time send_cost(Bytes size) const { return send_overhead + overhead_per_byte.time_for(size); }
  Time receive_cost(Bytes size) const { return receive_overhead + overhead_per_byte.time_for(size); }
  /// (s - 1)G
  Time streaming_time(Bytes size) const {
    return gap_per_byte.value_or(Rate()).time_for(after_first_byte(size));
  }
};

/// Size ranges in rising order. The last has no upper end.
struct LogGPTable {
  std::vector<LogGP> ranges;

  const LogGP& at(Bytes size) const {
    const LogGP* range = ranges.data();
    while (range != &ranges.back() && size > *range->up_to) {
      ++range;
    }
    return *range;
  }
  /// A control message carries no payload.
  const LogGP& control() const { return ranges.front(); }
};

}  // namespace hopcast
