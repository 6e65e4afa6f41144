#include "protocols/transports/verbs.hpp"

#include <fmt/format.h>

#include "protocols/runtime/world.hpp"
#include "sim/units/error.hpp"

namespace hopcast {

Time time_to_pin(const Communicator& comm, const Slice& buffer) {
  return comm.world().services().registrations.pin(comm.member(comm.rank()), buffer);
}

Task run_verb(Communicator comm, Verb verb, int target, Bytes size) {
  World& world = comm.world();
  const RankId origin = comm.member(comm.rank());
  const RankId peer = comm.member(target);
  if (!world.machine().has_rdma(origin, peer)) {
    throw InputError(fmt::format("ranks {} and {} talk by TCP, which has no RDMA", origin, peer));
  }
  const Bytes rendezvous = world.services().above_eager_limit(origin, peer, size);
  const LogGP& costs = world.services().loggp(origin).at(size, rendezvous);
  comm.count_message(size);
  co_await comm.occupy(costs.send_overhead +
                       time_to_pin(comm, verb == Verb::read ? output(size) : input(size)));
  Rdma& rdma = world.services().hardware.rdma;
  co_await Until{[&](Action done) {
    if (verb == Verb::read) {
      rdma.read({peer, origin, size, 0, rendezvous}, done);
    } else if (verb == Verb::write) {
      rdma.write({origin, peer, size, 0, rendezvous}, Action::nothing(), done);
    } else {
      rdma.atomic(origin, peer, 0, done);
    }
  }};
  co_await comm.occupy(costs.receive_overhead);
}

}  // namespace hopcast
