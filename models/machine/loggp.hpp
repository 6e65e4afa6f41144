#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "sim/units/quantities.hpp"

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
  /// The part of the sender's o that comes after the message has left, so the two overheads may overlap.
  Time send_tail;
  /// G. Without it the link's rate alone sets the pace.
  std::optional<Rate> gap_per_byte;
  Rate overhead_per_byte;  ///< O
  /// A latency per byte that adds to L and occupies nothing, as where a message is stored and forwarded.
  Rate latency_per_byte;
  /// This range applies only to the data of a rendezvous.
  bool rendezvous = false;

  Time latency_for(Bytes size) const {
    return latency_per_byte.unlimited() ? latency : latency + latency_per_byte.time_for(size);
  }

  Time send_cost(Bytes size) const { return send_overhead + overhead_per_byte.time_for(size); }
  Time receive_cost(Bytes size) const { return receive_overhead + overhead_per_byte.time_for(size); }
  /// (s - 1)G
  Time streaming_time(Bytes size) const {
    return gap_per_byte.value_or(Rate()).time_for(after_first_byte(size));
  }
};

/// LogGP values by size: the ordinary ranges in rising order, then any rendezvous ranges in rising order.
struct LogGPTable {
  std::vector<LogGP> ranges;

  /// The range that covers `size`. Throws InputError past the last range.
  const LogGP& at(Bytes size) const {
    for (const LogGP& range : ranges) {
      if (!range.up_to || size <= *range.up_to) {
        return range;
      }
    }
    refuse(size);
  }
  /// The range for `size` bytes of a message. `rendezvous` is the message's whole size, or 0 if it is eager.
  const LogGP& at(Bytes size, Bytes rendezvous) const {
    if (rendezvous == Bytes() || !ranges.back().rendezvous) {
      return at(size);
    }
    return *std::ranges::find_if(ranges, [rendezvous](const LogGP& range) {
      return range.rendezvous && (!range.up_to || rendezvous <= *range.up_to);
    });
  }
  /// The costs of a control message, which carries no payload.
  const LogGP& control() const { return ranges.front(); }

 private:
  [[noreturn]] void refuse(Bytes size) const;
};

}  // namespace hopcast
