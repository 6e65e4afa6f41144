#include "protocols/collectives/catalogue.hpp"
#include "protocols/collectives/levels.hpp"
#include "protocols/world.hpp"

namespace hopcast {
namespace {

Task meet(Communicator comm, Call call) {
  const LogGP& costs = comm.world().services().loggp(comm.member(comm.rank())).at(call.out.size);
  co_await comm.occupy(costs.send_overhead);
  if (comm.rank() == call.root) {
    comm.count_message(call.out.size);
  }
  co_await Until{[&](Action done) { comm.world().meetings().attend(comm, call.root, call.out, done); }};
  co_await comm.occupy(costs.receive_overhead);
}

}  // namespace

// A NIC takes part for its whole node.

Task hardware_bcast(Communicator comm, Call call) {
  return comm.hierarchy().has_two_levels()
             ? bcast_by_levels(comm, call, {&find_algorithm(Collective::bcast, "hardware")})
             : meet(comm, call);
}

Task hardware_barrier(Communicator comm, Call call) {
  return comm.hierarchy().has_two_levels()
             ? barrier_by_levels(comm, call, {&find_algorithm(Collective::barrier, "hardware")})
             : meet(comm, call);
}

}  // namespace hopcast
