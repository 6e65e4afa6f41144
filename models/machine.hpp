#pragma once

#include <optional>

#include "models/loggp.hpp"
#include "sim/quantities.hpp"

namespace hopcast {

/// A process, numbered across the whole machine.
using RankId = int;

/// The cables and their packets.
struct Wire {
  /// Without it, a link is as fast as the fastest G.
  std::optional<Rate> rate;
  Bytes mtu = kibibytes(4);
  /// All that a packet carries beside its payload.
  Bytes header;
};

enum class EngineKind : std::uint8_t { native };

/// A description of hardware. It holds no state of a run.
struct Machine {
  EngineKind engine = EngineKind::native;
  int nodes = 2;
  int ranks_per_node = 1;
  int cores_per_rank = 1;
  int rails = 1;
  LogGPTable loggp;
  Wire link;
  /// The longest message that crosses a link in one piece.
  Bytes chunk = kibibytes(64);

  int ranks() const { return nodes * ranks_per_node; }
};

}  // namespace hopcast
