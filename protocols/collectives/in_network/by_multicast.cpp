#include "protocols/collectives/catalogue.hpp"
#include "protocols/collectives/levels.hpp"
#include "protocols/runtime/world.hpp"

namespace hopcast {
namespace {

Task join_multicast(Communicator comm, Call call) {
  const LogGP& costs = comm.world().services().loggp(comm.member(comm.rank())).at(call.out.size);
  co_await comm.occupy(costs.send_overhead);
  if (comm.rank() == call.root) {
    comm.count_message(call.out.size);
  }
  co_await comm.wait_until(
      [&](Action done) { comm.world().meetings().attend(comm, call.root, call.out, done); });
  co_await comm.occupy(costs.receive_overhead);
}

}  // namespace

// A NIC takes part for its whole node.
Task by_multicast(Communicator comm, Call call) {
  return comm.hierarchy().has_two_levels() ? by_levels(comm, call, {"hardware"}) : join_multicast(comm, call);
}

}  // namespace hopcast
