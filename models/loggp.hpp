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
  /// The largest size that these values hold for; the last range may have none.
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

/// Size ranges in rising order.
struct LogGPTable {
  std::vector<LogGP> ranges;

  /// Throws InputError past the last range.
  const LogGP& at(Bytes size) const {
    for (const LogGP& range : ranges) {
      if (!range.up_to || size <= *range.up_to) {
        return range;
      }
    }
    refuse(size);
  }
  /// A control message carries no payload.
  const LogGP& control() const { return ranges.front(); }

 private:
  [[noreturn]] void refuse(Bytes size) const;
};

}  // namespace hopcast
