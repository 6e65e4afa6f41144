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
  /// The end of the sender's o, by when the message has left. So the two overheads may overlap.
  Time send_tail;
  /// G. Without it the link's rate alone sets the pace.
  std::optional<Rate> gap_per_byte;
  Rate overhead_per_byte;  ///< O
  /// Adds to L and occupies nothing, as where a message is stored and forwarded.
  Rate latency_per_byte;
  /// The range is for the data of a rendezvous alone.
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

/// Size ranges in rising order; then, if a rendezvous has its own, those in rising order.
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
  /// For `size` bytes of a message that has `rendezvous` bytes in all, or none if it is eager.
  const LogGP& at(Bytes size, Bytes rendezvous) const {
    if (rendezvous == Bytes() || !ranges.back().rendezvous) {
      return at(size);
    }
    return *std::ranges::find_if(ranges, [rendezvous](const LogGP& range) {
      return range.rendezvous && (!range.up_to || rendezvous <= *range.up_to);
    });
  }
  /// A control message carries no payload.
  const LogGP& control() const { return ranges.front(); }

 private:
  [[noreturn]] void refuse(Bytes size) const;
};

}  // namespace hopcast
