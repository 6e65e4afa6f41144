#pragma once

#include <memory>
#include <optional>

#include "models/loggp.hpp"
#include "models/node.hpp"
#include "models/noise.hpp"
#include "topologies/fabric.hpp"

namespace hopcast {

/// A process, numbered across the whole machine.
using RankId = int;

/// The cables and their packets.
struct Wire {
  /// Without it, G sets the pace of every cable that has no rate of its own.
  std::optional<Rate> rate;
  Bytes mtu = kibibytes(4);
  /// All that a packet carries beside its payload.
  Bytes header;
};

enum class EngineKind : std::uint8_t { native, simgrid };
enum class Transport : std::uint8_t { rdma, tcp };

struct Seat {
  int node;
  int slot;  ///< Among the node's ranks
};

/// A description of hardware. It holds no state of a run.
struct Machine {
  EngineKind engine = EngineKind::native;
  std::int64_t seed = 1;
  int nodes = 2;
  int ranks_per_node = 1;
  int cores_per_rank = 1;
  int rails = 1;
  /// Each rank's place. Without them, ranks fill the nodes in order.
  std::vector<Seat> seats;

  LogGPTable loggp;
  Wire link;
  /// Factors on every bandwidth of each rail; none if the rails are alike.
  std::vector<double> rail_speeds;
  /// The longest message that crosses a link in one piece.
  Bytes chunk = kibibytes(64);

  /// It has `nodes` and `rails`. Without it, each rail is one switch.
  std::shared_ptr<const Fabric> fabric;
  Routing routing = Routing::fixed;
  /// Of each switch after the first on a route.
  Time switch_latency;
  /// The switches can copy a packet to several ports.
  bool multicast = false;

  Transport transport = Transport::rdma;
  Bytes tcp_window = mebibytes(4);

  Node node;
  Noise noise;

  int ranks() const { return seats.empty() ? nodes * ranks_per_node : static_cast<int>(seats.size()); }
  int node_of(RankId rank) const { return seats.empty() ? rank / ranks_per_node : seats[rank].node; }
  int slot_of(RankId rank) const { return seats.empty() ? rank % ranks_per_node : seats[rank].slot; }
  /// Within its node.
  int socket_of(RankId rank) const;
  int ranks_per_socket() const;
};

}  // namespace hopcast
