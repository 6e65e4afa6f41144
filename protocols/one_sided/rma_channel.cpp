#include "protocols/one_sided/rma_channel.hpp"

#include <fmt/format.h>

#include "sim/units/error.hpp"

namespace hopcast {
namespace {

constexpr Bytes longest_atomic{8};
/// The most fragments of one message. More would hide hardly any more of the copies.
constexpr std::int64_t most_pieces = 256;

}  // namespace

void RmaChannel::check_in_flight(std::int64_t operations) {
  constexpr std::int64_t limit = 1 << 22;
  if (operations > limit) {
    throw InputError(fmt::format("it passes the limit of {} one-sided operations in flight at once", limit));
  }
}

RmaPath RmaChannel::path(RankPair pair) const {
  const bool is_direct = settings().one_sided_transport == OneSidedTransport::rdma;
  if (pair.from == pair.to || (is_direct && is_local(pair))) {
    return RmaPath::memory;
  }
  return is_direct && services_.hardware.machine.has_rdma(pair.from, pair.to) ? RmaPath::rdma
                                                                              : RmaPath::messages;
}

RmaPath RmaChannel::path(RankPair pair, const RmaOperation& operation) const {
  const RmaPath usual = path(pair);
  return usual == RmaPath::rdma && operation.reduces() && operation.size > longest_atomic ? RmaPath::messages
                                                                                          : usual;
}

const LogGP& RmaChannel::costs(RankPair pair, Bytes part, Bytes whole) const {
  return services_.hardware.loggp(pair.from, pair.to).at(part, above_eager_limit(pair, whole));
}

Work RmaChannel::reduction(RankId rank, Bytes size) const {
  return {time_for(services_.hardware.machine.cluster_of(rank).node.reduce, size), 3 * size};
}

std::vector<Stripe> RmaChannel::stripes_of(RankPair pair, Bytes size) {
  Message whole{.source = pair.from, .destination = pair.to, .local = is_local(pair), .size = size};
  services_.striping.assign(whole, std::nullopt);
  const std::span<const Stripe> stripes = services_.striping.split(whole);
  return {stripes.begin(), stripes.end()};
}

Task RmaChannel::deliver(RankPair pair, RmaOperation operation, RmaPath path) {
  if (path == RmaPath::messages) {
    return message(pair, operation.sent(), operation.reduces() ? Role::reducing_call : Role::call);
  }
  return path == RmaPath::rdma ? by_rdma(pair, operation) : copy(pair, operation);
}

Task RmaChannel::answer(RankPair pair, RmaOperation operation, RmaPath path) {
  if (path == RmaPath::messages) {
    if (!operation.fetches()) {
      services_.tally.count_control(pair.to);
    }
    co_await message(pair.back(), operation.fetched(), Role::reply);
  } else if (path == RmaPath::rdma && operation.kind != RmaKind::get) {
    Transfer acknowledgement = empty(pair.back());
    acknowledgement.size = operation.fetched();
    co_await travel(acknowledgement);
  }
}

Task RmaChannel::copy(RankPair pair, RmaOperation operation) {
  const Bytes size = operation.size;
  const LogGP& own = costs(pair, size, size);
  const Time one_copy = services_.hardware.share_memory(pair.from, pair.to)
                            ? own.streaming_time(size)
                            : time_for(services_.hardware.machine.cluster_of(pair.from).node.copy, size);
  Work amount = operation.reduces() ? reduction(pair.from, size) : Work{one_copy, 2 * size};
  // A reduction reads the other's memory no faster than a copy does.
  amount.duration = own.send_overhead + std::max(amount.duration, one_copy) +
                    (operation.reduces() && operation.fetches() ? one_copy : Time());
  co_await work(pair, amount);
}

Task RmaChannel::by_rdma(RankPair pair, RmaOperation operation) {
  Time before = services_.registrations.pin(
      pair.from, operation.kind == RmaKind::get ? output(operation.size) : input(operation.size));
  Latch left;
  for (const Stripe& stripe : stripes_of(pair, operation.size)) {
    left.expect();
    simulator().spawn_at_once(rdma_stripe(pair, operation, stripe, std::exchange(before, {}), left));
  }
  co_await left.open();
}

Task RmaChannel::rdma_stripe(RankPair pair, RmaOperation operation, Stripe stripe, Time before, Latch& left) {
  co_await work(pair, {before + costs(pair, operation.size, operation.size).send_overhead});
  Transfer data{pair.from, pair.to, stripe.size, stripe.rail, above_eager_limit(pair, operation.size)};
  if (operation.kind == RmaKind::get) {
    std::swap(data.source, data.destination);
    co_await travel(data.answer());
  }
  co_await travel(data);
  left.arrive(simulator());
}

Task RmaChannel::message(RankPair pair, Bytes size, Role role) {
  const Bytes longest = std::max(settings().fragment, size.part(0, most_pieces));
  Latch left;
  for (Stripe stripe : stripes_of(pair, size)) {
    do {
      const Stripe part{stripe.rail, std::min(stripe.size, longest)};
      stripe.size -= part.size;
      left.expect();
      simulator().spawn_at_once(fragment(pair, size, part, role, left));
    } while (stripe.size > Bytes());
  }
  co_await left.open();
}

Task RmaChannel::fragment(RankPair pair, Bytes whole, Stripe part, Role role, Latch& left) {
  const LogGP& own = costs(pair, part.size, whole);
  const Work sending{own.send_cost(part.size), part.size};
  const Endpoint sender = endpoint_at(pair, part.rail);
  co_await Until{[&](Action done) {
    role == Role::reply ? services_.progress.perform(sender, sending, done)
                        : services_.progress.run(sender, sending, done);
  }};
  co_await travel({pair.from, pair.to, part.size, part.rail, above_eager_limit(pair, whole)});
  Work handling = role == Role::reducing_call ? reduction(pair.to, part.size) : Work{Time(), part.size};
  handling.duration += costs(pair.back(), part.size, whole).receive_cost(part.size) +
                       (is_local(pair) ? own.streaming_time(part.size) : Time());
  co_await Until{
      [&](Action done) { services_.progress.react(endpoint_at(pair.back(), part.rail), handling, done); }};
  left.arrive(simulator());
}

Task RmaChannel::apply(RankPair pair, RmaOperation operation) {
  if (operation.reduces()) {
    co_await Until{[&](Action done) {
      services_.progress.perform(endpoint_at(pair.back()), reduction(pair.to, operation.size), done);
    }};
  }
}

Task RmaChannel::request(RankPair pair, bool by_hardware) {
  services_.tally.count_control(pair.from);
  co_await work(pair, {control(pair).send_overhead});
  co_await travel(empty(pair));
  if (!by_hardware) {
    co_await notice(pair);
  }
}

Task RmaChannel::reply(RankPair pair, bool by_hardware) {
  services_.tally.count_control(pair.to);
  if (by_hardware) {
    co_await travel(empty(pair.back()));
    co_await notice(pair.back());
  } else {
    co_await message(pair.back(), Bytes(), Role::reply);
  }
}

Task RmaChannel::request_behind(RankPair pair, Latch& earlier) {
  services_.tally.count_control(pair.from);
  co_await work(pair, {control(pair).send_overhead});
  co_await earlier.open();
  co_await travel(empty(pair));
}

}  // namespace hopcast
