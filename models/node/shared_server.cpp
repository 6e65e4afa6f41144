#include "models/node/shared_server.hpp"

#include <algorithm>
#include <functional>

namespace hopcast {

void SharedServer::serve(Simulator& simulator, Time alone, Action done) {
  update(simulator.now());
  jobs_.push_back({served_ + static_cast<double>(alone.count()), started_++, done});
  std::ranges::push_heap(jobs_, std::greater());
  plan(simulator);
}

void SharedServer::update(Time now) {
  const auto elapsed = static_cast<double>((now - updated_).count());
  served_ = jobs_.empty() ? 0 : served_ + elapsed / static_cast<double>(jobs_.size());
  updated_ = now;
}

void SharedServer::plan(Simulator& simulator) {
  const double left = std::max(jobs_.front().end - served_, 0.0);
  next_end_ = updated_ + Time::rounded(left * static_cast<double>(jobs_.size()));
  set_alarm(simulator);
}

/// A new job mostly delays the others, and then needs no event of its own.
void SharedServer::set_alarm(Simulator& simulator) {
  if (next_end_ < alarm_) {
    alarm_ = next_end_;
    simulator.at(alarm_, Action::of<&SharedServer::wake>(this, simulator));
  }
}

void SharedServer::wake(Simulator& simulator) {
  const Time now = simulator.now();
  if (alarm_ != now) {
    return;  // an earlier alarm has taken its place
  }
  alarm_ = Time::max();
  if (next_end_ > now) {
    set_alarm(simulator);
    return;
  }
  update(now);
  std::ranges::pop_heap(jobs_, std::greater());
  const Action done = jobs_.back().done;
  jobs_.pop_back();
  if (!jobs_.empty()) {
    plan(simulator);
  }
  done();
}

}  // namespace hopcast
