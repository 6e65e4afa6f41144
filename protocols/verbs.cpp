#include "protocols/verbs.hpp"

#include "protocols/world.hpp"

namespace hopcast {
namespace {

struct RoundTrip : std::suspend_always {
  Rdma* rdma;
  Verb verb;
  RankId origin;
  RankId target;
  Bytes size;
  Bytes rendezvous;

  void await_suspend(std::coroutine_handle<> task) const {
    if (verb == Verb::read) {
      rdma->read({target, origin, size, 0, rendezvous}, Action::resume(task));
    } else if (verb == Verb::write) {
      rdma->write({origin, target, size, 0, rendezvous}, Action::nothing(), Action::resume(task));
    } else {
      rdma->atomic(origin, target, 0, Action::resume(task));
    }
  }
};

}  // namespace

Task run_verb(Communicator comm, Verb verb, int target, Bytes size) {
  World& world = comm.world();
  const RankId origin = comm.member(comm.rank());
  const Bytes rendezvous = world.services().settings.above_eager_limit(size);
  const LogGP& costs = world.machine().loggp.at(size, rendezvous);
  comm.count_message(size);
  co_await comm.occupy(costs.send_overhead + world.services().registrations.pin(
                                                 origin, verb == Verb::read ? output(size) : input(size)));
  co_await RoundTrip{{},        &world.services().hardware.rdma, verb, origin, comm.member(target), size,
                     rendezvous};
  co_await comm.occupy(costs.receive_overhead);
}

}  // namespace hopcast
