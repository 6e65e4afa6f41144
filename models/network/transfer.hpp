#pragma once

#include "models/machine/machine.hpp"

namespace hopcast {

/// A transfer's part in its protocol.
enum class Phase : std::uint8_t {
  plain,
  eager,
  rts,
  cts,
  rtr,
  fin,
  read_request,
  read,
  write,
  acknowledgement,
  aggregation
};
/// The name of each phase. A plain transfer is "data", or a control message if it is empty.
inline constexpr std::array<std::string_view, 11> phase_names{
    "data",       "eager",           "RTS",        "CTS", "RTR", "FIN", "read request", "RDMA read",
    "RDMA write", "acknowledgement", "aggregation"};

/// Bytes to move from one rank's memory to another's. No core takes part.
struct Transfer {
  RankId source;
  RankId destination;
  Bytes size;
  int rail = 0;
  /// The size of the whole message if that is above the eager limit; otherwise 0.
  Bytes rendezvous;
  /// The size of the whole eager message if this is a fragment of one; otherwise 0.
  Bytes eager;
  Phase phase = Phase::plain;
  /// However short it is, it leaves behind the long transfers of its connection.
  bool is_fenced = false;
  /// It goes from a GPU's memory by a bare RDMA write, so none of MPI's costs that depend on the size apply.
  bool is_bare = false;
  /// The destination's rail, where the rails are joined and it is not `rail`; otherwise -1.
  std::int8_t arrival_rail = -1;

  Transfer as(Phase its_phase) const {
    Transfer named = *this;
    named.phase = its_phase;
    return named;
  }
  /// A key shared by all transfers between two ranks in one direction on one rail.
  std::uint64_t connection() const {
    return static_cast<std::uint64_t>(source) << 36 | static_cast<std::uint64_t>(destination) << 8 |
           static_cast<std::uint64_t>(rail);
  }
  static RankId source_of(std::uint64_t connection) {
    return static_cast<RankId>(connection >> 36 & 0x7ffffff);
  }
  static RankId destination_of(std::uint64_t connection) {
    return static_cast<RankId>(connection >> 8 & 0xfffffff);
  }
  /// A control message in the opposite direction.
  Transfer answer() const { return {destination, source, Bytes(), rail}; }
};

}  // namespace hopcast
