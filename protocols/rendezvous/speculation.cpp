#include "protocols/rendezvous/speculation.hpp"

namespace hopcast {
namespace {

auto key_of(const Envelope& envelope, RankId receiver) {
  return std::tuple(envelope.context, envelope.source, envelope.tag, receiver);
}

/// All collectives of a communicator share a history.
auto history_key(Envelope envelope, RankId receiver) {
  const std::uint32_t collective = envelope.context % ids_per_context;
  envelope.context -= collective > 0 ? collective - 1 : 0;
  return key_of(envelope, receiver);
}

bool has_wildcard(const Envelope& envelope) {
  return envelope.source == any_source || envelope.tag == any_tag;
}

}  // namespace

bool Speculation::is_behind_wildcard(const Operation& receive) const {
  const Envelope& own = receive.envelope;
  const auto waits = [&](int source, Tag tag) {
    return channels_.contains(key_of({own.context, source, tag}, receive.owner));
  };
  return waits(any_source, own.tag) || waits(own.source, any_tag) || waits(any_source, any_tag);
}

void Speculation::posted(const Operation& receive) {
  const bool is_wild = has_wildcard(receive.envelope);
  if (!is_wild && (services_.hardware.share_memory(receive.owner, receive.peer) ||
                   !services_.hardware.machine.has_rdma(receive.owner, receive.peer))) {
    return;
  }
  const auto place = channels_.try_emplace(key_of(receive.envelope, receive.owner)).first;
  Channel& channel = place->second;
  const std::int64_t number = channel.noticed + channel.posted++;
  if (is_wild || receive.data.size <= services_.eager_limit(receive.owner, receive.peer) ||
      is_behind_wildcard(receive)) {
    return;
  }
  const auto history = histories_.find(history_key(receive.envelope, receive.owner));
  const bool sends = history == histories_.end() || !history->second.is_stopped;
  const LogGP& control = services_.loggp(receive.owner).control();
  channel.offers.emplace(
      number, Offer{sends, services_.hardware.simulator.now() + control.send_overhead + control.latency});
  if (sends) {
    ++channel.rtrs_in_flight;
    Message rtr{.source = receive.owner, .destination = receive.peer};
    services_.striping.assign(rtr, std::nullopt);
    services_.progress.perform(
        endpoint_of(rtr, receive),
        {control.send_overhead + services_.registrations.pin(receive.owner, receive.data)},
        Action::of<&Speculation::send>(this, services_.pool.make(Rtr{place, number, rtr.transfer(Bytes())})));
  }
}

void Speculation::send(Rtr& rtr) {
  services_.tally.count_control(rtr.transfer.source);
  services_.hardware.network.send(rtr.transfer.as(Phase::rtr), Action::of<&Speculation::arrived>(this, rtr));
}

void Speculation::arrived(Rtr& rtr) {
  services_.progress.notify({{rtr.transfer.destination}, rtr.transfer.rail},
                            Action::of<&Speculation::seen>(this, rtr));
}

void Speculation::seen(Rtr& rtr) {
  services_.progress.perform({{rtr.transfer.destination}, rtr.transfer.rail},
                             {services_.loggp(rtr.transfer.destination).control().receive_overhead},
                             Action::nothing());
  Channel& channel = rtr.channel->second;
  if (const auto offer = channel.offers.find(rtr.number); offer != channel.offers.end()) {
    offer->second.is_seen = true;
  }
  --channel.rtrs_in_flight;
  forget_if_idle(rtr.channel);
  services_.pool.recycle(rtr);
}

bool Speculation::sent(const Message& message) {
  Channel& channel = channels_[key_of(message.envelope, message.destination)];
  const auto found = channel.offers.find(channel.sent++);
  if (found == channel.offers.end() || message.protocol != Protocol::rendezvous) {
    return false;
  }
  Offer& offer = found->second;
  offer.helps = offer.is_sent ? offer.is_seen : services_.hardware.simulator.now() >= offer.due;
  return offer.is_seen;
}

void Speculation::noticed(const Message& message, const Operation* receive) {
  const bool is_wild = receive != nullptr && has_wildcard(receive->envelope);
  if (is_wild) {
    const auto wildcard = channels_.find(key_of(receive->envelope, receive->owner));
    --wildcard->second.posted;
    forget_if_idle(wildcard);
  }
  if (message.needs_core()) {
    return;
  }
  const auto place = channels_.find(key_of(message.envelope, message.destination));
  Channel& channel = place->second;
  channel.posted -= receive != nullptr && !is_wild ? 1 : 0;
  if (const auto offer = channel.offers.extract(channel.noticed++)) {
    if (offer.mapped().is_sent && !message.written) {
      services_.tally.count_wasted_rtr(message.destination);
    }
    if (services_.settings.rendezvous == RendezvousKind::adaptive) {
      learn(message, offer.mapped().helps);
    }
  }
  forget_if_idle(place);
}

void Speculation::learn(const Message& message, bool helped) {
  const Adaptation& rule = services_.settings.adaptation;
  History& history = histories_[history_key(message.envelope, message.destination)];
  history.helped.reset(rule.window - 1);
  history.helped <<= 1;
  history.helped[0] = helped;
  history.length = std::min(history.length + 1, rule.window);
  if (history.length == rule.window) {
    const double share = static_cast<double>(history.helped.count()) / rule.window;
    history.is_stopped = share < (history.is_stopped ? rule.resume_from : rule.stop_below);
  }
}

void Speculation::forget_if_idle(Channels::iterator channel) {
  const Channel& counts = channel->second;
  if (counts.sent == counts.noticed && counts.posted == 0 && counts.rtrs_in_flight == 0) {
    channels_.erase(channel);
  }
}

}  // namespace hopcast
