#pragma once

#include "models/machine.hpp"

namespace hopcast {

/// Bytes to move from one rank's memory to another's. No core takes part.
struct Transfer {
  RankId source;
  RankId destination;
  Bytes size;
  int rail = 0;
  /// The size of the message above the eager limit that it is part of, if it is.
  Bytes rendezvous;
  /// The size of the eager message that it is a fragment of, if it is.
  Bytes eager;

  /// The same for all transfers between two ranks in one direction on one rail.
  std::uint64_t connection() const {
    return static_cast<std::uint64_t>(source) << 36 | static_cast<std::uint64_t>(destination) << 8 |
           static_cast<std::uint64_t>(rail);
  }
  /// A control message the other way.
  Transfer answer() const { return {destination, source, Bytes(), rail}; }
};

}  // namespace hopcast
