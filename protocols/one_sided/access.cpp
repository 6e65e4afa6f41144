#include "protocols/one_sided/access.hpp"

namespace hopcast {

void Access::issue(const RmaOperation& operation, bool acknowledged) {
  carrier_.simulator().spawn_at_once(
      fly(shared_from_this(), operation, acknowledged ? Answer::own : Answer::if_fetching, {}));
}

void Access::issue_deferred(bool acknowledged, Effect effect) {
  std::vector<RmaOperation> operations = std::exchange(deferred_, {});
  if (acknowledged) {  // a get's reply serves as the acknowledgement
    std::ranges::stable_partition(operations,
                                  [](const RmaOperation& each) { return each.kind != RmaKind::get; });
  }
  const RmaOperation* last_message = nullptr;
  bool rides = false;
  for (const RmaOperation& operation : operations) {
    const RmaPath path = carrier_.path(ends_, operation);
    last_message = path == RmaPath::messages ? &operation : last_message;
    rides = path == RmaPath::messages || (path == RmaPath::rdma && operation.kind == RmaKind::put);
  }
  Simulator& simulator = carrier_.simulator();
  for (const RmaOperation& operation : operations) {
    const Answer answer = acknowledged && &operation == last_message ? Answer::for_all : Answer::if_fetching;
    simulator.spawn_at_once(fly(shared_from_this(), operation, answer,
                                rides && &operation == &operations.back() ? effect : Effect()));
  }
  if (effect && !rides) {
    simulator.spawn_at_once(signal(shared_from_this(), std::move(effect)));
  }
}

Task Access::fly(std::shared_ptr<Access> self, RmaOperation operation, Answer answer, Effect effect) {
  RmaChannel& carrier = self->carrier_;
  Simulator& simulator = carrier.simulator();
  const RmaPath path = carrier.path(self->ends_, operation);
  const bool is_answered = path != RmaPath::messages || answer != Answer::if_fetching || operation.fetches();
  const bool is_read = path == RmaPath::memory || (path == RmaPath::rdma && operation.kind == RmaKind::get);
  self->must_reap_ = self->must_reap_ || path == RmaPath::rdma;
  self->unapplied_.expect();
  self->unanswered_.expect(is_answered ? 1 : 0);
  self->unread_.expect(is_read ? 1 : 0);

  co_await carrier.deliver(self->ends_, operation, path);
  self->unapplied_.arrive(simulator);
  if (is_read) {
    self->unread_.arrive(simulator);
  }
  if (effect) {
    simulator.spawn_at_once(ride(self, path == RmaPath::rdma, std::move(effect)));
  }
  if (answer == Answer::for_all) {
    co_await self->unapplied_.open();
  }
  if (is_answered) {
    co_await carrier.answer(self->ends_, operation, path);
    self->unanswered_.arrive(simulator);
  }
  carrier.end_operation();
}

Task Access::ride(std::shared_ptr<Access> self, bool needs_notice, Effect effect) {
  co_await self->unapplied_.open();
  if (needs_notice) {
    co_await self->carrier_.notice(self->ends_);
  }
  effect();
}

Task Access::signal(std::shared_ptr<Access> self, Effect effect) {
  co_await self->carrier_.request_behind(self->ends_, self->unread_);
  co_await ride(self, true, std::move(effect));
}

Task Access::finish() {
  co_await unanswered_.open();
  if (std::exchange(must_reap_, false)) {
    co_await carrier_.notice(ends_.back());
  }
}

}  // namespace hopcast
