#include "protocols/one_sided/lock_queue.hpp"

namespace hopcast {

bool LockQueue::grant(Simulator& simulator, LockKind kind, Action granted) {
  if (holders_ > 0 && (kind == LockKind::exclusive || held_ == LockKind::exclusive)) {
    return false;
  }
  ++holders_;
  held_ = kind;
  simulator.after(Time(), granted);
  return true;
}

void LockQueue::request(Simulator& simulator, LockKind kind, Action granted) {
  if (!grant(simulator, kind, granted)) {
    waiting_.push(simulator.pool().make(Request{kind, granted}));
  }
}

void LockQueue::release(Simulator& simulator) {
  --holders_;
  while (!waiting_.empty() && grant(simulator, waiting_.first()->kind, waiting_.first()->granted)) {
    simulator.pool().recycle(waiting_.pop());
  }
}

}  // namespace hopcast
