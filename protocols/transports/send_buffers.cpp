#include "protocols/transports/send_buffers.hpp"

namespace hopcast {

SendBuffers::SendBuffers(Hardware& hardware, const MpiSettings& settings)
    : hardware_(hardware),
      buffer_(settings.send_buffer.value_or(Bytes()).part(0, buffers)),
      ranks_(settings.send_buffer ? hardware.machine.ranks() : 0),
      waiters_(ranks_.size()) {}

/// A message that needs more than all of them waits for its own arrival, however long it is.
std::uint32_t SendBuffers::buffers_for(Bytes size) const {
  return static_cast<std::uint32_t>(std::min<std::int64_t>(size.in_whole(buffer_), buffers + 1));
}

Action SendBuffers::signalled(RankId rank, Action arrived) {
  Counts& own = ranks_[rank];
  const std::uint32_t frees = own.taken - std::exchange(own.signalled, own.taken);
  return Action::of<&SendBuffers::acknowledge>(this,
                                               hardware_.simulator.pool().make(Signal{rank, frees, arrived}));
}

void SendBuffers::acknowledge(Signal& signal) {
  hardware_.network.acknowledge(signal.rank, Action::of<&SendBuffers::free>(this, signal));
  signal.arrived();
}

void SendBuffers::free(Signal& signal) {
  const std::uint32_t freed = ranks_[signal.rank].freed += signal.frees;
  Fifo<Waiter>* waiters = waiters_.find(signal.rank);
  while (waiters != nullptr && !waiters->empty() &&
         static_cast<std::int32_t>(waiters->first()->taken - freed) <= std::int32_t{buffers}) {
    Waiter& waiter = waiters->pop();
    hardware_.simulator.after(Time(), Action::of<&SendBuffers::finish>(this, *waiter.send));
    hardware_.simulator.pool().recycle(waiter);
  }
  hardware_.simulator.pool().recycle(signal);
}

void SendBuffers::await_buffers(Operation& send) {
  waiters_[send.owner].push(hardware_.simulator.pool().make(Waiter{&send, ranks_[send.owner].taken}));
}

void SendBuffers::await_socket(Operation& send) {
  if (!hardware_.network.blocks(send.owner, send.peer, Action::of<&SendBuffers::finish>(this, send))) {
    finish(send);
  }
}

}  // namespace hopcast
