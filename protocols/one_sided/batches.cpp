// The batched design, after Open MPI 4.1's osc/pt2pt.

#include "protocols/one_sided/access.hpp"

namespace hopcast {
namespace {

/// osc_pt2pt_buffer_size
constexpr Bytes longest_batch = kibibytes(8);
/// An operation's header with a predefined datatype; also a batch's own, with that of a synchronisation.
constexpr Bytes header{32};

Bytes packed(const RmaOperation& operation) { return header + operation.sent(); }
bool is_long(const RmaOperation& operation) { return packed(operation) > longest_batch; }

/// A message of the point-to-point layer, which above the eager limit has a handshake first.
Task send_data(RmaChannel& channel, RankPair pair, Bytes size) {
  if (channel.above_eager_limit(pair, size) > Bytes()) {
    co_await channel.request(pair);
    co_await channel.reply(pair, false);
  }
  co_await channel.hand_over(pair, {RmaKind::put, size});
}

}  // namespace

bool Access::batches() const {
  return channel_.settings().one_sided == OneSidedKind::batched && channel_.path(pair_) == RmaPath::messages;
}

void Access::issue_full_batches() {
  auto first = deferred_.begin();
  const auto send_until = [&](auto end) {
    if (first != end) {
      channel_.simulator().spawn_at_once(
          run_batch(shared_from_this(), {std::exchange(first, end), end}, false, {}));
    }
  };
  Bytes size;
  for (auto next = first; next != deferred_.end(); ++next) {
    if (size + packed(*next) > longest_batch) {
      send_until(next);
      size = Bytes();
    }
    if (is_long(*next)) {
      send_until(next + 1);
    } else {
      size += packed(*next);
    }
  }
  deferred_.erase(deferred_.begin(), first);
}

void Access::issue_last_batch(bool acknowledged, Effect effect) {
  issue_full_batches();
  channel_.simulator().spawn_at_once(
      run_batch(shared_from_this(), std::exchange(deferred_, {}), acknowledged, std::move(effect)));
}

Task Access::run_batch(std::shared_ptr<Access> self, std::vector<RmaOperation> batch, bool acknowledged,
                       Effect effect) {
  RmaChannel& channel = self->channel_;
  Simulator& simulator = channel.simulator();
  const RankPair pair = self->pair_;
  self->unapplied_.expect();
  self->unanswered_.expect(static_cast<int>(std::ranges::count_if(batch, &RmaOperation::fetches)) +
                           (acknowledged ? 1 : 0));
  if (batch.size() == 1 && is_long(batch.front())) {
    simulator.spawn_at_once(channel.request(pair));  // its header goes ahead
    co_await send_data(channel, pair, batch.front().sent());
  } else {
    Bytes size = header;
    for (const RmaOperation& operation : batch) {
      size += packed(operation);
    }
    co_await channel.hand_over(pair, {RmaKind::put, size});
  }
  for (const RmaOperation& operation : batch) {
    co_await channel.apply(pair, operation);
    operation.fetches() ? simulator.spawn_at_once(return_data(self, operation)) : channel.end_operation();
  }
  self->unapplied_.arrive(simulator);
  if (effect || acknowledged) {
    co_await self->unapplied_.open();
  }
  if (effect) {
    effect();
  }
  if (acknowledged) {
    co_await channel.reply(pair, false);
    self->unanswered_.arrive(simulator);
  }
}

Task Access::return_data(std::shared_ptr<Access> self, RmaOperation operation) {
  co_await send_data(self->channel_, self->pair_.back(), operation.fetched());
  self->unanswered_.arrive(self->channel_.simulator());
  self->channel_.end_operation();
}

}  // namespace hopcast
