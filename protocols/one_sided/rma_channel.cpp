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

RmaPath RmaChannel::path(RankPair ends) const {
  const bool is_direct = settings().one_sided_transport == OneSidedTransport::rdma;
  if (ends.from == ends.to || (is_direct && is_local(ends))) {
    return RmaPath::memory;
  }
  return is_direct && services_.hardware.machine.has_rdma(ends.from, ends.to) ? RmaPath::rdma
                                                                              : RmaPath::messages;
}

RmaPath RmaChannel::path(RankPair ends, const RmaOperation& operation) const {
  const RmaPath usual = path(ends);
  return usual == RmaPath::rdma && operation.reduces() && operation.size > longest_atomic ? RmaPath::messages
                                                                                          : usual;
}

const LogGP& RmaChannel::costs(RankPair ends, Bytes part, Bytes whole) const {
  return services_.hardware.loggp(ends.from, ends.to).at(part, above_eager_limit(ends, whole));
}

Work RmaChannel::reduction(RankId rank, Bytes size) const {
  return {time_for(services_.hardware.machine.cluster_of(rank).node.reduce, size), 3 * size};
}

std::vector<Stripe> RmaChannel::stripes_of(RankPair ends, Bytes size) {
  Message whole{.source = ends.from, .destination = ends.to, .local = is_local(ends), .size = size};
  services_.striping.assign(whole, std::nullopt);
  const std::span<const Stripe> stripes = services_.striping.split(whole);
  return {stripes.begin(), stripes.end()};
}

Task RmaChannel::deliver(RankPair ends, RmaOperation operation, RmaPath path) {
  if (path == RmaPath::messages) {
    return message(ends, operation.sent(), operation.reduces() ? Role::reducing_call : Role::call);
  }
  return path == RmaPath::rdma ? by_rdma(ends, operation) : copy(ends, operation);
}

Task RmaChannel::answer(RankPair ends, RmaOperation operation, RmaPath path) {
  if (path == RmaPath::messages) {
    if (!operation.fetches()) {
      services_.tally.count_control(ends.to);
    }
    co_await message(ends.back(), operation.fetched(), Role::reply);
  } else if (path == RmaPath::rdma && operation.kind != RmaKind::get) {
    Transfer acknowledgement = empty(ends.back());
    acknowledgement.size = operation.fetched();
    co_await travel(acknowledgement);
  }
}

Task RmaChannel::copy(RankPair ends, RmaOperation operation) {
  const Bytes size = operation.size;
  const LogGP& own = costs(ends, size, size);
  const Time one_copy = services_.hardware.share_memory(ends.from, ends.to)
                            ? own.streaming_time(size)
                            : time_for(services_.hardware.machine.cluster_of(ends.from).node.copy, size);
  Work amount = operation.reduces() ? reduction(ends.from, size) : Work{one_copy, 2 * size};
  // A reduction reads the other's memory no faster than a copy does.
  amount.duration = own.send_overhead + std::max(amount.duration, one_copy) +
                    (operation.reduces() && operation.fetches() ? one_copy : Time());
  co_await work(ends, amount);
}

Task RmaChannel::by_rdma(RankPair ends, RmaOperation operation) {
  Time before = services_.registrations.pin(
      ends.from, operation.kind == RmaKind::get ? output(operation.size) : input(operation.size));
  Latch left;
  for (const Stripe& stripe : stripes_of(ends, operation.size)) {
    left.expect();
    simulator().spawn_at_once(rdma_stripe(ends, operation, stripe, std::exchange(before, {}), left));
  }
  co_await left.open();
}

Task RmaChannel::rdma_stripe(RankPair ends, RmaOperation operation, Stripe stripe, Time before, Latch& left) {
  co_await work(ends, {before + costs(ends, operation.size, operation.size).send_overhead});
  Transfer data{ends.from, ends.to, stripe.size, stripe.rail, above_eager_limit(ends, operation.size)};
  if (operation.kind == RmaKind::get) {
    std::swap(data.source, data.destination);
    co_await travel(data.answer());
  }
  co_await travel(data);
  left.arrive(simulator());
}

Task RmaChannel::message(RankPair ends, Bytes size, Role role) {
  const Bytes longest = std::max(settings().fragment, size.part(0, most_pieces));
  Latch left;
  for (Stripe stripe : stripes_of(ends, size)) {
    do {
      const Stripe part{stripe.rail, std::min(stripe.size, longest)};
      stripe.size -= part.size;
      left.expect();
      simulator().spawn_at_once(fragment(ends, size, part, role, left));
    } while (stripe.size > Bytes());
  }
  co_await left.open();
}

Task RmaChannel::fragment(RankPair ends, Bytes whole, Stripe part, Role role, Latch& left) {
  const LogGP& own = costs(ends, part.size, whole);
  const Work sending{own.send_cost(part.size), part.size};
  const Endpoint sender = station_at(ends, part.rail);
  co_await Until{[&](Action done) {
    role == Role::reply ? services_.progress.perform(sender, sending, done)
                        : services_.progress.run(sender, sending, done);
  }};
  co_await travel({ends.from, ends.to, part.size, part.rail, above_eager_limit(ends, whole)});
  Work handling = role == Role::reducing_call ? reduction(ends.to, part.size) : Work{Time(), part.size};
  handling.duration += costs(ends.back(), part.size, whole).receive_cost(part.size) +
                       (is_local(ends) ? own.streaming_time(part.size) : Time());
  co_await Until{
      [&](Action done) { services_.progress.react(station_at(ends.back(), part.rail), handling, done); }};
  left.arrive(simulator());
}

Task RmaChannel::apply(RankPair ends, RmaOperation operation) {
  if (operation.reduces()) {
    co_await Until{[&](Action done) {
      services_.progress.perform(station_at(ends.back()), reduction(ends.to, operation.size), done);
    }};
  }
}

Task RmaChannel::request(RankPair ends, bool by_hardware) {
  services_.tally.count_control(ends.from);
  co_await work(ends, {control(ends).send_overhead});
  co_await travel(empty(ends));
  if (!by_hardware) {
    co_await notice(ends);
  }
}

Task RmaChannel::reply(RankPair ends, bool by_hardware) {
  services_.tally.count_control(ends.to);
  if (by_hardware) {
    co_await travel(empty(ends.back()));
    co_await notice(ends.back());
  } else {
    co_await message(ends.back(), Bytes(), Role::reply);
  }
}

Task RmaChannel::request_behind(RankPair ends, Latch& earlier) {
  services_.tally.count_control(ends.from);
  co_await work(ends, {control(ends).send_overhead});
  co_await earlier.open();
  co_await travel(empty(ends));
}

}  // namespace hopcast
