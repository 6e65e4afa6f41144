#include "models/observers/critical_path.hpp"

namespace hopcast {

void CriticalPathTracker::Chain::add(Cause cause, Time time) {
  parts.at(static_cast<std::size_t>(cause)) += time;
  if (by_waiting) {
    by_waiting->at(static_cast<std::size_t>(cause)) += time;
  }
}

Action CriticalPathTracker::after(const Causes& known, Cause otherwise, Action action) {
  return Action::of<&CriticalPathTracker::follow>(
      this, simulator_.pool().make(Link{chain_, simulator_.now(), known, otherwise, 0, action}));
}

Action CriticalPathTracker::along(const Chain& chain, Action action) {
  return Action::of<&CriticalPathTracker::follow>(
      this, simulator_.pool().make(Link{chain, Time::max(), {}, {}, 0, action}));
}

Action CriticalPathTracker::when_polled(RankId rank, Action action) {
  return Action::of<&CriticalPathTracker::polled>(
      this, simulator_.pool().make(Link{chain_, simulator_.now(), {}, {}, rank, action}));
}

void CriticalPathTracker::follow(Link& link) {
  chain_ = link.chain;
  Time left = simulator_.now() - std::min(link.since, simulator_.now());
  for (std::size_t cause = 0; cause < link.known.size(); ++cause) {
    const Time part = std::min(link.known.at(cause), left);
    chain_.add(static_cast<Cause>(cause), part);
    left -= part;
  }
  chain_.add(link.otherwise, left);
  const Action action = link.action;
  simulator_.pool().recycle(link);
  action();
}

void CriticalPathTracker::polled(Link& link) {
  const auto post = posts_.find(link.rank);
  const auto [earlier, since] = post != posts_.end() && post->second.second > link.since
                                    ? post->second
                                    : std::pair(link.chain, link.since);
  Chain waiting{earlier.parts};
  waiting.add(Cause::progress, simulator_.now() - since);
  chain_.by_waiting = waiting.parts;
  chain_.hop_by_waiting = earlier.hop;
  const Action action = link.action;
  simulator_.pool().recycle(link);
  action();
}

}  // namespace hopcast
