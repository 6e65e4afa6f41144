#include "protocols/verbs.hpp"

#include "protocols/world.hpp"

namespace hopcast {

Task run_verb(Communicator comm, Verb verb, int target, Bytes size) {
  World& world = comm.world();
  const RankId origin = comm.member(comm.rank());
  const Bytes rendezvous = world.services().settings.above_eager_limit(size);
  const LogGP& costs = world.machine().loggp.at(size, rendezvous);
  comm.count_message(size);
  co_await comm.occupy(costs.send_overhead + world.services().registrations.pin(
                                                 origin, verb == Verb::read ? output(size) : input(size)));
  Rdma& rdma = world.services().hardware.rdma;
  const RankId peer = comm.member(target);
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
