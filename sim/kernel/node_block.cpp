#include "sim/kernel/node_block.hpp"

#include <algorithm>
#include <functional>
#include <stdexcept>

namespace hopcast {

void NodeBlock::at(Time time, const Action& action) {
  if (time >= end_) {
    calendar_.add(time, node_, action);
  } else {
    add_soon(time, action);
  }
}

[[gnu::noinline]] void NodeBlock::add_soon(Time time, const Action& action) {
  if (time < now) [[unlikely]] {
    throw std::logic_error("an event was scheduled in the past");
  }
  soon_.push_back({time, sequence_++, action});
  std::ranges::push_heap(soon_, std::greater());
}

std::size_t NodeBlock::prepare(std::int64_t window, const EventList& from_hub) {
  start_ = length_ * window;
  end_ = start_ + length_;
  own_ = calendar_.take(window);
  from_hub_ = from_hub;
  return own_.size() + from_hub_.size();
}

[[gnu::always_inline]] inline void NodeBlock::run_soon_before(Time limit) {
  while (!soon_.empty() && soon_.front().time < limit) {
    std::ranges::pop_heap(soon_, std::greater());
    now = soon_.back().time;
    const Action action = soon_.back().action;
    soon_.pop_back();
    action();
  }
}

void NodeBlock::run_window() {
  // The thread's blocks share these, which keeps them in the cache.
  thread_local std::vector<Keyed> storage;
  thread_local KeySorter sorter;
  storage.resize(std::max(storage.size(), own_.size() + from_hub_.size()));
  const std::span<Keyed> due = std::span(storage).first(own_.size() + from_hub_.size());
  Keyed* next = due.data();
  for (const EventList* list : {&own_, &from_hub_}) {
    list->for_each([&next](const NodeEvent& event) {
      *next++ = {std::uint64_t{event.node} << 32 | event.offset, &event};
    });
  }
  sorter.sort(due);

  constexpr std::size_t ahead = 6;
  const auto event_at = [due](std::size_t index) -> const NodeEvent& {
    return *static_cast<const NodeEvent*>(due[std::min(index, due.size() - 1)].item);
  };
  for (std::size_t index = 0; index < due.size(); ++index) {
    event_at(index + 2 * ahead).action.prefetch();
    if (is_large_ && index + ahead < due.size()) {
      event_at(index + ahead).action.prefetch_further();
    }
    const NodeEvent& event = event_at(index);
    const Time time(start_.count() + event.offset);
    run_soon_before(event.node == node_ ? time : end_);
    node_ = event.node;
    now = time;
    event.action();
  }
  run_soon_before(end_);
  own_.clear(pool_);
  from_hub_.clear(pool_);
}

}  // namespace hopcast
