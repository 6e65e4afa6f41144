#include "protocols/one_sided/access.hpp"

namespace hopcast {

void Access::issue(const RmaOperation& operation, bool acknowledged) {
  channel_.simulator().spawn_at_once(
      run_operation(shared_from_this(), operation, acknowledged ? Answer::own : Answer::if_fetching, {}));
}

void Access::issue_deferred(bool acknowledged, Effect effect) {
  if (batches()) {
    issue_last_batch(acknowledged, std::move(effect));
    return;
  }
  std::vector<RmaOperation> operations = std::exchange(deferred_, {});
  if (acknowledged) {  // a get's reply serves as the acknowledgement
    std::ranges::stable_partition(operations,
                                  [](const RmaOperation& each) { return each.kind != RmaKind::get; });
  }
  const RmaOperation* last_message = nullptr;
  bool piggybacks = false;
  for (const RmaOperation& operation : operations) {
    const RmaPath path = channel_.path(pair_, operation);
    last_message = path == RmaPath::messages ? &operation : last_message;
    piggybacks = path == RmaPath::messages || (path == RmaPath::rdma && operation.kind == RmaKind::put);
  }
  Simulator& simulator = channel_.simulator();
  for (const RmaOperation& operation : operations) {
    const Answer answer = acknowledged && &operation == last_message ? Answer::for_all : Answer::if_fetching;
    simulator.spawn_at_once(
        run_operation(shared_from_this(), operation, answer,
                      piggybacks && &operation == &operations.back() ? effect : Effect()));
  }
  if (effect && !piggybacks) {
    simulator.spawn_at_once(send_effect(shared_from_this(), std::move(effect)));
  }
}

Task Access::run_operation(std::shared_ptr<Access> self, RmaOperation operation, Answer answer,
                           Effect effect) {
  RmaChannel& channel = self->channel_;
  Simulator& simulator = channel.simulator();
  const RmaPath path = channel.path(self->pair_, operation);
  const bool is_answered = path != RmaPath::messages || answer != Answer::if_fetching || operation.fetches();
  const bool is_read = path == RmaPath::memory || (path == RmaPath::rdma && operation.kind == RmaKind::get);
  self->must_reap_ = self->must_reap_ || path == RmaPath::rdma;
  self->unapplied_.expect();
  self->unanswered_.expect(is_answered ? 1 : 0);
  self->unread_.expect(is_read ? 1 : 0);

  co_await channel.deliver(self->pair_, operation, path);
  self->unapplied_.arrive(simulator);
  if (is_read) {
    self->unread_.arrive(simulator);
  }
  if (effect) {
    simulator.spawn_at_once(apply_effect(self, path == RmaPath::rdma, std::move(effect)));
  }
  if (answer == Answer::for_all) {
    co_await self->unapplied_.open();
  }
  if (is_answered) {
    co_await channel.answer(self->pair_, operation, path);
    self->unanswered_.arrive(simulator);
  }
  channel.end_operation();
}

Task Access::apply_effect(std::shared_ptr<Access> self, bool needs_notice, Effect effect) {
  co_await self->unapplied_.open();
  if (needs_notice) {
    co_await self->channel_.notice(self->pair_);
  }
  effect();
}

Task Access::send_effect(std::shared_ptr<Access> self, Effect effect) {
  co_await self->channel_.request_behind(self->pair_, self->unread_);
  co_await apply_effect(self, true, std::move(effect));
}

Task Access::finish() {
  co_await unanswered_.open();
  if (std::exchange(must_reap_, false)) {
    co_await channel_.notice(pair_.back());
  }
}

}  // namespace hopcast
