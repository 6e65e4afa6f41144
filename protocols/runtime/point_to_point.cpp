#include "protocols/runtime/point_to_point.hpp"

#include <fmt/format.h>

#include "sim/units/error.hpp"

namespace hopcast {
namespace {

/// What travels with the envelope: all the data, or none behind an RTS.
Bytes carried(const Message& message) {
  return message.protocol == Protocol::rendezvous ? Bytes() : message.size;
}

bool has_tails(const Machine& machine) {
  const auto in_table = [](const LogGPTable& table) {
    return std::ranges::any_of(table.ranges, [](const LogGP& range) { return range.send_tail > Time(); });
  };
  const auto in_cluster = [&in_table](const Cluster& cluster) {
    const std::optional<SharedMemory>& memory = cluster.node.shared_memory;
    return in_table(cluster.loggp) || (memory && (in_table(memory->loggp) || in_table(memory->cross_socket)));
  };
  return in_cluster(machine) || std::ranges::any_of(machine.sites, in_cluster);
}

Bytes least_eager_limit(const MpiSettings& settings) {
  Bytes least = settings.wan_eager_limit.value_or(Bytes::max());
  for (int site = 0; site == 0 || site < std::ssize(settings.site_limits); ++site) {
    const EagerLimits limits = settings.limits_at(site);
    least = std::min({least, limits.network, limits.shared_memory.value_or(least)});
  }
  return least;
}

[[noreturn]] void refuse_truncation(const Message& message, const Operation& receive) {
  throw InputError(fmt::format(
      "rank {} receives at most {} B, but the message from rank {} with tag {} has {} B", message.destination,
      receive.data.size.count(), message.source, message.envelope.tag, message.size.count()));
}

}  // namespace

PointToPoint::PointToPoint(Services& services)
    : services_(services),
      hardware_(services.hardware),
      pool_(services.pool),
      sequencer_(hardware_.machine.ranks()),
      mailboxes_(hardware_.machine.ranks()),
      watch_(services),
      fragments_(services),
      copies_(services),
      reads_(services),
      writes_(services),
      always_eager_(least_eager_limit(services.settings)),
      polls_on_post_(
          services.settings.poll_on_post.value_or(services.settings.speculates(hardware_.machine))),
      has_tails_(has_tails(hardware_.machine)) {
  if (services.settings.speculates(hardware_.machine)) {
    speculation_.emplace(services);
  }
}

[[gnu::always_inline]] inline Protocol PointToPoint::protocol_for(const Message& message,
                                                                  const SendOptions& options) const {
  if (options.direct && !message.local && !message.by_tcp) {
    return Protocol::direct;
  }
  if (message.size > always_eager_ &&
      message.size > services_.eager_limit(message.source, message.destination, message.local)) {
    return Protocol::rendezvous;
  }
  return options.synchronous ? Protocol::acknowledged : Protocol::eager;
}

/// One side's work for the envelope and what it carries.
[[gnu::always_inline]] inline Work PointToPoint::work_for(const Message& message, RankId rank,
                                                          Time LogGP::* overhead) const {
  const Bytes size = carried(message);
  const LogGP& costs = message.protocol == Protocol::direct
                           ? loggp(message, rank).at(size, above_eager_limit(message))
                           : loggp(message, rank).at(size);
  const bool copies =
      message.protocol != Protocol::direct && (message.local || !costs.overhead_per_byte.unlimited());
  const Time duration =
      costs.*overhead * message.stripes + (copies ? costs.overhead_per_byte.time_for(size) : Time());
  return {duration, copies ? size : Bytes(),
          message.local ? hardware_.memory.passing(rank, size, duration) : Bytes()};
}

void PointToPoint::start_send(Operation& send, const SendOptions& options) {
  if (polls_on_post_) [[unlikely]] {
    services_.progress.look(send.owner);
  }
  // Filled in place: copying one that was just put together stalls the processor.
  Message& message = *new (pool_.allocate(sizeof(Message))) Message{};
  message.envelope = {send.envelope.context, send.envelope.source, send.envelope.tag};
  message.source = send.owner;
  message.destination = send.peer;
  message.local = hardware_.share_memory(send.owner, send.peer);
  message.size = send.data.size;
  message.send = &send;
  message.by_tcp = !message.local && !hardware_.machine.has_rdma(send.owner, send.peer);
  message.protocol = protocol_for(message, options);
  services_.striping.assign(message, options.rail);
  sequencer_.sent(message);
  if (services_.is_watched) [[unlikely]] {
    watch_.sent(send, message, options);
  }
  if (speculation_ && speculation_->sent(message)) [[unlikely]] {
    message.written = true;
    writes_.push(message, Action::of<&PointToPoint::arrived>(this, message));
    return;
  }
  if (message.striped && message.protocol != Protocol::rendezvous) {
    message.stripes = static_cast<std::uint8_t>(services_.striping.split(message).size());
  }
  const Time tail = has_tails_ ? tail_of(message) : Time();
  if (fragments_.applies_to(message)) [[unlikely]] {
    fragments_.send(message, tail, Action::of<&PointToPoint::arrived>(this, message));
  } else {
    Work work = work_for(message, message.source, &LogGP::send_overhead);
    work.duration -= tail;
    if (message.protocol == Protocol::rendezvous) {
      services_.tally.count_control(message.source);
      work.duration += uses_rdma(message) ? services_.registrations.pin(message.source, send.data) : Time();
    }
    services_.progress.run(endpoint_of(message, send), work,
                           Action::of<&PointToPoint::inject>(this, message));
  }
  if (tail > Time()) [[unlikely]] {
    run_tail(message, tail);
  }
}

Time PointToPoint::tail_of(const Message& message) const {
  if (message.protocol == Protocol::direct) {
    return {};
  }
  const LogGP& costs = loggp(message, message.source).at(carried(message));
  return std::min(costs.send_tail, costs.send_overhead);
}

/// An eager send ends with its tail, and not when it leaves.
void PointToPoint::run_tail(Message& message, Time tail) {
  const Endpoint station = endpoint_of(message, *message.send);
  services_.progress.run(station, {tail},
                         message.protocol == Protocol::eager
                             ? Action::of<&PointToPoint::finish>(this, *std::exchange(message.send, nullptr))
                             : Action::nothing());
}

void PointToPoint::inject(Message& message) {
  __builtin_prefetch(message.send);
  if (message.stripes > 1 || message.protocol == Protocol::direct) [[unlikely]] {
    inject_stripes(message);
  } else {
    const Phase phase = message.protocol == Protocol::rendezvous ? Phase::rts : Phase::eager;
    hardware_.send(message.transfer(carried(message), phase),
                   Action::of<&PointToPoint::arrived>(this, message));
  }
  if (message.protocol == Protocol::eager && message.send != nullptr) {
    complete(*std::exchange(message.send, nullptr), pool_);
  }
}

void PointToPoint::inject_stripes(Message& message) {
  const Action placed = Action::of<&PointToPoint::stripe_arrived>(this, message);
  Write* write =
      message.protocol == Protocol::direct ? &pool_.make(Write{message.send, message.stripes}) : nullptr;
  for (const Stripe& stripe : services_.striping.split(message)) {
    const Transfer transfer{message.source, message.destination, stripe.size, stripe.rail,
                            write != nullptr ? above_eager_limit(message) : Bytes()};
    write != nullptr
        ? hardware_.rdma.write(transfer, placed, Action::of<&PointToPoint::stripe_acknowledged>(this, *write))
        : hardware_.network.send(transfer.as(Phase::eager), placed);
  }
}

void PointToPoint::stripe_arrived(Message& message) {
  if (++message.stripes_arrived == message.stripes) {
    arrived(message);
  }
}

void PointToPoint::stripe_acknowledged(Write& write) {
  if (--write.stripes == 0) {
    Operation& send = *write.send;
    pool_.recycle(write);
    complete(send, pool_);
  }
}

void PointToPoint::arrived(Message& message) {
  sequencer_.arrived(message, [this](Message& in_turn) {
    services_.progress.notify({{in_turn.destination}, in_turn.rail, in_turn.local || in_turn.by_tcp},
                              Action::of<&PointToPoint::noticed>(this, in_turn));
  });
}

void PointToPoint::noticed(Message& message) {
  Mailbox& mailbox = mailboxes_[message.destination];
  Operation* receive = mailbox.posted.take(message.envelope);
  if (speculation_) [[unlikely]] {
    speculation_->noticed(message, receive);
  }
  if (receive != nullptr) {
    matched(message, *receive);
  } else {
    mailbox.unexpected.add(message);
    if (!probes_.empty()) [[unlikely]] {
      answer_probe(message);
    }
  }
}

void PointToPoint::start_probe(Operation& probe) {
  if (mailboxes_[probe.owner].unexpected.has(probe.envelope)) {
    finish(probe);
  } else {
    probes_[probe.owner] = &probe;
  }
}

void PointToPoint::answer_probe(const Message& message) {
  if (const auto probe = probes_.find(message.destination);
      probe != probes_.end() && matches(probe->second->envelope, message.envelope)) {
    hardware_.simulator.after(Time(), Action::of<&PointToPoint::finish>(this, *probe->second));
    probes_.erase(probe);
  }
}

void PointToPoint::start_receive(Operation& receive) {
  if (polls_on_post_) [[unlikely]] {
    services_.progress.look(receive.owner);
  }
  if (services_.is_watched) [[unlikely]] {
    watch_.posted(receive);
  }
  Mailbox& mailbox = mailboxes_[receive.owner];
  if (Message* message = mailbox.unexpected.take(receive.envelope)) {
    matched(*message, receive);
  } else {
    mailbox.posted.add(receive);
    if (speculation_) [[unlikely]] {
      speculation_->posted(receive);
    }
  }
}

/// The receiver copies: from a small shared buffer, or in a rendezvous straight from the sender's memory.
void PointToPoint::add_copies(const Message& message, const Operation& receive, Work& work) const {
  const bool pulls = message.protocol == Protocol::rendezvous;
  const LogGP& costs = loggp(message, message.destination).at(message.size, pulls ? message.size : Bytes());

  work.duration += costs.streaming_time(message.size) + (pulls ? costs.receive_overhead : Time()) +
                   time_for(hardware_.machine.cluster_of(receive.owner).node.copy, message.size) *
                       receive.quarter_copies / 4;
  work.touched = message.size * (pulls ? 2 : 1);
  // Extra copies are to or from a shared buffer. What is not the sender's input, its core has just written.
  if (receive.quarter_copies > 0 || (pulls && message.send->data.buffer != Buffer::input)) {
    work.passing = hardware_.memory.passing(
        receive.owner, work.touched + message.size * receive.quarter_copies / 2, work.duration);
    work.touched = Bytes();
  }
}

Rendezvous& PointToPoint::rendezvous_for(const Message& message) {
  if (!uses_rdma(message)) {
    return copies_;
  }
  return services_.settings.rendezvous == RendezvousKind::write ? static_cast<Rendezvous&>(writes_) : reads_;
}

void PointToPoint::matched(Message& message, Operation& receive) {
  if (message.size > receive.data.size) {
    refuse_truncation(message, receive);
  }
  if (services_.is_watched) [[unlikely]] {
    watch_.matched(message, receive);
  }
  receive.envelope = message.envelope;
  receive.data.size = message.size;
  message.receive = &receive;
  if (message.protocol == Protocol::rendezvous && !message.local) {
    message.written ? writes_.receive(message) : rendezvous_for(message).start(message);
    return;
  }

  if (fragments_.applies_to(message)) [[unlikely]] {
    fragments_.receive(message, Action::of<&PointToPoint::fragments_received>(this, message));
    return;
  }
  Work work = work_for(message, message.destination, &LogGP::receive_overhead);
  if (message.local) {
    add_copies(message, receive, work);
  }
  deliver(message, work);
}

/// The receiver's last work, with the answer that its sender may wait for.
[[gnu::always_inline]] inline void PointToPoint::deliver(Message& message, const Work& work) {
  Operation& receive = *message.receive;
  const Endpoint station = endpoint_of(message, receive);
  if (message.protocol == Protocol::eager || message.protocol == Protocol::direct) {
    pool_.recycle(message);
    services_.progress.run(station, work, Action::of<&PointToPoint::finish>(this, receive));
  } else {
    Work with_answer = work;
    with_answer.duration += message.protocol == Protocol::acknowledged
                                ? loggp(message, message.destination).control().send_overhead
                                : Time();
    services_.progress.run(station, with_answer,
                           Action::of<&ControlMessages::finish>(&services_.signals, message));
  }
}

void PointToPoint::finish(Operation& operation) { complete(operation, pool_); }

}  // namespace hopcast
