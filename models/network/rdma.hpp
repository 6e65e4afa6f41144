#pragma once

#include "models/network/network.hpp"

namespace hopcast {

/// Operations that the target's NIC serves alone. In each, the data flows from `source` to `destination`, and
/// `completed` runs when the NIC that began it knows that it is done. The caller pays the cores' overheads.
class Rdma {
 public:
  Rdma(Simulator& simulator, Network& network) : pool_(simulator.pool()), network_(network) {}

  /// An RDMA read: the destination asks, and the source answers with the data.
  void read(const Transfer& data, Action completed) {
    round_trip(data.answer().as(Phase::read_request), data.as(Phase::read), Action::nothing(), completed);
  }
  /// An RDMA write: the data, then an acknowledgement. `placed` runs when the data has arrived.
  void write(const Transfer& data, Action placed, Action completed) {
    round_trip(data.as(Phase::write), data.answer().as(Phase::acknowledgement), placed, completed);
  }
  /// An atomic operation: eight bytes each way. The target's gap keeps atomics apart.
  void atomic(RankId origin, RankId target, int rail, Action completed) {
    round_trip({origin, target, Bytes(8), rail}, {target, origin, Bytes(8), rail}, Action::nothing(),
               completed);
  }

 private:
  struct Trip {
    Transfer response;
    Action at_target;
    Action completed;
  };

  void round_trip(const Transfer& request, const Transfer& response, Action at_target, Action completed);
  void respond(Trip& trip);

  Pool& pool_;
  Network& network_;
};

}  // namespace hopcast
