#include "sim/kernel/calendar.hpp"

#include <algorithm>

namespace hopcast {

void Calendar::look_up(Recent& recent, std::int64_t window) {
  recent = {window, &windows_[window]};
  first_ = std::min(first_, window);
}

EventList Calendar::take(std::int64_t window) {
  if (first_ != window) {
    return {};
  }
  const EventList events = windows_.begin()->second;
  windows_.erase(windows_.begin());
  first_ = windows_.empty() ? no_window : windows_.begin()->first;
  return events;
}

}  // namespace hopcast
