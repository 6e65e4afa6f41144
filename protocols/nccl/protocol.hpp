#pragma once

#include "protocols/nccl/settings.hpp"

namespace hopcast {

/// A connection's buffer has so many slots, and a sender runs no further ahead.
inline constexpr int nccl_slots = 8;

/// From NCCL's src/include/device.h and src/init.cc, except where stated.
struct NcclProtocolTraits {
  /// The bytes on a link for each byte of payload. The rest are flags that say that the data is there.
  double expansion;
  /// The payload of a slot.
  Bytes slot;
  /// The least bytes for which a collective takes one more channel.
  Bytes earns_channel;
  /// Assumed, from the caps in NCCL's tuning: a thread block's speed, as a part of that under Simple.
  double block_speed;
};

constexpr NcclProtocolTraits traits_of(NcclProtocol protocol) {
  constexpr std::array<NcclProtocolTraits, nccl_protocol_names.size()> all{
      {{2, kibibytes(32), Bytes(4096), 0.25},
       {128.0 / 120, Bytes(576'000), Bytes(5120), 0.85},
       {1, kibibytes(512), kibibytes(32), 1}}};
  return all.at(static_cast<std::size_t>(protocol));
}

}  // namespace hopcast
