#include "models/engines/fair_shares.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

namespace hopcast {
namespace {

constexpr double least_tolerance = 1.0 / 256;
constexpr double most_tolerance = 1.0 / 16;

/// One flow more or less changes the rate of n flows by 1/n, so a crowded link books only every so many.
/// Rates that still move after many visits may be circling a tie, which a growing tolerance ends.
double tolerance_for(std::size_t flows, int visits) {
  const double usual = std::clamp(static_cast<double>(flows) / 2048, least_tolerance, most_tolerance);
  return visits < 32 ? usual : std::ldexp(usual, (visits - 24) / 8);
}

}  // namespace

/// One flow. Its crossings follow it in memory.
struct FairShares::Share {
  Action served;
  double backlog;
  /// The rate that its links other than the bottleneck count on.
  double booked;
  int hops;
  int bottleneck;

  std::span<Crossing> route() {
    return {reinterpret_cast<Crossing*>(this + 1), static_cast<std::size_t>(hops)};
  }
  const Crossing& narrowest() const { return reinterpret_cast<const Crossing*>(this + 1)[bottleneck]; }
};

FairShares::LinkState& FairShares::state_of(LinkId link) {
  if (states_[link] == nullptr) {
    if (spare_.empty()) {
      spare_.push_back(&storage_.emplace_back());
    }
    states_[link] = spare_.back();
    states_[link]->id = link;
    spare_.pop_back();
  }
  return *states_[link];
}

void FairShares::release_if_idle(LinkState& link) {
  if (link.own.empty() && link.others.empty() && !link.is_unsettled) {
    spare_.push_back(std::exchange(states_[link.id], nullptr));
  }
}

double FairShares::virtual_time_of(const LinkState& link) const {
  return link.virtual_time + link.rate * static_cast<double>((simulator_.now() - link.clock_read_at).count());
}

double FairShares::work_of(const LinkState& link) const {
  return std::max(link.own_work - link.own_cost * virtual_time_of(link), 0.0);
}

/// Each sender but one adds to the pile as fast as the link drains it, until none has more to send.
double FairShares::piled_at(const LinkState& link) const {
  const auto elapsed = static_cast<double>((simulator_.now() - link.clock_read_at).count());
  return std::min(work_of(link),
                  link.piled + elapsed * std::max(static_cast<double>(link.own.size()) - 1, 1.0));
}

void FairShares::advance(LinkState& link) const {
  // Within one instant, a stream's next part may take the place of the last.
  link.piled = simulator_.now() > link.clock_read_at ? piled_at(link) : link.piled;
  link.virtual_time = link.own.empty() ? 0 : virtual_time_of(link);
  link.clock_read_at = simulator_.now();
}

void FairShares::join_own(Crossing& crossing, double left) {
  LinkState& link = *crossing.link;
  Share& share = *crossing.share;
  advance(link);
  link.own.push(crossing, link.virtual_time + left);
  link.own_cost += crossing.cost;
  link.own_work += crossing.cost * (link.virtual_time + left + share.backlog);
  share.bottleneck = static_cast<int>(&crossing - share.route().data());
}

/// Returns the units that the flow has left.
double FairShares::leave_own(Crossing& crossing) {
  LinkState& link = *crossing.link;
  advance(link);
  const double end = link.own.key_of(crossing);
  link.own.remove(crossing);
  // Starting from 0 again sheds the errors of rounding.
  link.own_cost = link.own.empty() ? 0 : link.own_cost - crossing.cost;
  link.own_work = link.own.empty() ? 0 : link.own_work - crossing.cost * (end + crossing.share->backlog);
  unsettle(link);
  return std::max(end - link.virtual_time, 0.0);
}

void FairShares::join_others(Crossing& crossing) {
  LinkState& link = *crossing.link;
  link.others.push(crossing, -crossing.share->booked);
  link.others_cost += crossing.cost;
  link.others_load += crossing.cost * crossing.share->booked;
}

void FairShares::leave_others(Crossing& crossing) {
  LinkState& link = *crossing.link;
  link.others.remove(crossing);
  link.others_cost = link.others.empty() ? 0 : link.others_cost - crossing.cost;
  link.others_load = link.others.empty() ? 0 : link.others_load - crossing.cost * crossing.share->booked;
}

void FairShares::book(Share& share, double rate) {
  const double change = rate - std::exchange(share.booked, rate);
  for (Crossing& crossing : share.route()) {
    if (&crossing != &share.narrowest()) {
      crossing.link->others_load += crossing.cost * change;
      crossing.link->others.update(crossing, -rate);
      unsettle_if_full(*crossing.link);
    }
  }
}

const FairShares::Share& FairShares::start(std::span<const Demand> route, double amount, double backlog,
                                           Action served) {
  Share& share = *new (simulator_.pool().allocate(sizeof(Share) + route.size() * sizeof(Crossing))) Share{
      served, backlog, std::numeric_limits<double>::max(), static_cast<int>(route.size()), 0};
  // A first guess at its bottleneck, which `settle` corrects. Among equals it is the nearest to the sender.
  for (int hop = 0; hop < share.hops; ++hop) {
    const auto [id, cost] = route[hop];
    LinkState& link = state_of(id);
    std::construct_at(&share.route()[hop], Crossing{&link, &share, cost});
    const double offer = std::max((1 - link.others_load) / (link.own_cost + cost),
                                  1 / (link.own_cost + link.others_cost + cost));
    if (offer < share.booked * (1 - 1e-12)) {
      share.booked = offer;
      share.bottleneck = hop;
    }
  }
  Crossing& narrowest = share.route()[share.bottleneck];
  LinkState& link = *narrowest.link;
  if (link.own.empty()) {
    link.booked = share.booked;
  } else if (std::abs(share.booked / link.booked - 1) > tolerance_for(link.own.size(), 0)) {
    link.booked = std::numeric_limits<double>::min();  // so that it books all its flows anew
  }
  join_own(narrowest, amount);
  unsettle(link);
  for (Crossing& crossing : share.route()) {
    if (&crossing != &narrowest) {
      join_others(crossing);
      unsettle_if_full(*crossing.link);
    }
  }
  return share;
}

void FairShares::unsettle(LinkState& link) {
  if (!std::exchange(link.is_unsettled, true)) {
    if (unsettled_.empty()) {  // behind all that happens at this instant
      simulator_.after(Time(), Action::of<&FairShares::settle>(this));
    }
    unsettled_.push_back(&link);
  }
}

void FairShares::unsettle_if_full(LinkState& link) {
  if (!link.own.empty() || link.others_load > 1 + least_tolerance) {
    unsettle(link);
  }
}

void FairShares::settle() {
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows meanwhile
  for (std::size_t next = 0; next < unsettled_.size(); ++next) {
    rebalance(*unsettled_[next]);
  }
  for (LinkState* link : unsettled_) {
    if (std::exchange(link->visits, 0) > 0) {
      set_alarm(*link);
      release_if_idle(*link);
    }
  }
  unsettled_.clear();
}

/// Becomes the bottleneck of each flow that is faster than its own would be, and books their new rate.
void FairShares::rebalance(LinkState& link) {
  advance(link);
  const double tolerance = tolerance_for(link.own.size() + link.others.size(), link.visits++);
  const auto is_outrun = [&] {
    return link.own.empty()
               ? link.others_load > 1 + least_tolerance
               : -link.others.top().key * link.own_cost > (1 - link.others_load) * (1 + tolerance);
  };
  moved_.clear();
  while (!link.others.empty() && is_outrun()) {
    Crossing& fastest = *link.others.top().item;
    Share& share = *moved_.emplace_back(fastest.share);
    Crossing& former = share.route()[share.bottleneck];
    const double left = leave_own(former);
    join_others(former);
    leave_others(fastest);
    join_own(fastest, left);
  }
  link.is_unsettled = false;
  if (link.own.empty()) {
    return;
  }
  link.rate = (1 - link.others_load) / link.own_cost;
  if (moved_.size() == link.own.size() ||
      std::abs(link.rate - link.booked) > link.booked * tolerance_for(link.own.size(), link.visits)) {
    link.booked = link.rate;
    for (const auto& entry : link.own.entries()) {
      book(*entry.item->share, link.rate);
    }
  } else {
    std::ranges::for_each(moved_, [&](Share* share) { book(*share, link.rate); });
  }
}

/// An event cannot be taken back, so an alarm that is too early rings, and is set again.
void FairShares::set_alarm(LinkState& link) {
  if (link.own.empty()) {
    link.alarm = Time::max();
    return;
  }
  const Time wait = Time::rounded(std::max(link.own.top().key - virtual_time_of(link), 0.0) / link.rate);
  if (simulator_.now() + wait < link.alarm) {
    // A rate that has risen often goes on rising, and a margin spares an event for each step.
    link.alarm = simulator_.now() + (link.alarm == Time::max() ? wait : wait - wait / 4);
    simulator_.at(link.alarm, Action::of<&FairShares::ring>(this, link));
  }
}

void FairShares::ring(LinkState& link) {
  if (link.alarm != simulator_.now()) {
    return;
  }
  link.alarm = Time::max();
  // Within half a picosecond, or within the precision of the clock.
  const double reached = virtual_time_of(link) * (1 + 1e-15) + link.rate / 2;
  ended_.clear();
  while (!link.own.empty() && link.own.top().key <= reached) {
    Crossing& narrowest = *link.own.top().item;
    leave_own(narrowest);
    for (Crossing& crossing : ended_.emplace_back(narrowest.share)->route()) {
      if (&crossing != &narrowest) {
        leave_others(crossing);
        unsettle_if_full(*crossing.link);
        release_if_idle(*crossing.link);
      }
    }
  }
  unsettle(link);
  for (Share* share : ended_) {
    share->served();
    simulator_.pool().deallocate(share, sizeof(Share) + share->route().size_bytes());
  }
}

void FairShares::interrupt(LinkId link, Time duration) {
  if (LinkState* state = states_[link]; state != nullptr && !state->own.empty()) {
    state->virtual_time -= static_cast<double>(duration.count()) / state->own_cost;
  }
}

double FairShares::left(const Share& share) const {
  const LinkState& link = *share.narrowest().link;
  return std::max(link.own.key_of(share.narrowest()) - virtual_time_of(link), 0.0);
}

LinkId FairShares::bottleneck(const Share& share) { return share.narrowest().link->id; }

FairShares::Contention FairShares::contention(LinkId link) const {
  const auto is_full = [](const LinkState& state) {
    return !state.own.empty() || state.others_load > 1 - most_tolerance;
  };
  const LinkState* state = states_[link];
  if (state == nullptr || !is_full(*state)) {
    return {};
  }
  Contention found{state->own.size() + state->others.size()};
  found.work = Time::rounded(work_of(*state));
  if (state->own.empty()) {
    return found;
  }
  // Data piles up only if the links before could bring more. One flow stands for all in that.
  Share& sample = *state->own.top().item->share;
  if (std::ranges::none_of(sample.route().first(sample.bottleneck),
                           [&](const Crossing& before) { return is_full(*before.link); })) {
    found.queue = Time::rounded(piled_at(*state));
  }
  return found;
}

}  // namespace hopcast
