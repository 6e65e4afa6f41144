#include "protocols/one_sided/lock_queue.hpp"

namespace hopcast {

void LockQueue::grant(Simulator& simulator, LockKind kind, Action granted) {
  ++holders_;
  held_ = kind;
  simulator.after(Time(), granted);
}

void LockQueue::request(Simulator& simulator, LockKind kind, Action granted) {
  if (holders_ == 0 || (kind == LockKind::shared && held_ == LockKind::shared)) {
    grant(simulator, kind, granted);
  } else {
    (kind == LockKind::shared ? shared_ : exclusive_)
        .push(simulator.pool().make(Request{tickets_++, granted}));
  }
}

void LockQueue::release(Simulator& simulator) {
  if (--holders_ > 0) {
    return;
  }
  if (!exclusive_.empty() && (shared_.empty() || exclusive_.first()->ticket < shared_.first()->ticket)) {
    grant(simulator, LockKind::exclusive, exclusive_.first()->granted);
    simulator.pool().recycle(exclusive_.pop());
    return;
  }
  while (!shared_.empty()) {
    grant(simulator, LockKind::shared, shared_.first()->granted);
    simulator.pool().recycle(shared_.pop());
  }
}

}  // namespace hopcast
