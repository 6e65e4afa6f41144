#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <map>

#include "sim/kernel/action.hpp"
#include "sim/kernel/chunk_list.hpp"
#include "sim/units/quantities.hpp"

namespace hopcast {

/// Windows are stretches of time of 2^`window_bits` picoseconds, numbered from 0.
constexpr std::int64_t no_window = std::numeric_limits<std::int64_t>::max() - 1;

/// An event of a node, within its window.
struct NodeEvent {
  /// From the start of the window, in picoseconds.
  std::uint32_t offset;
  std::uint32_t node;
  Action action;
};

using EventList = ChunkList<NodeEvent>;

/// Future events, filed by window and not sorted further.
class Calendar {
 public:
  Calendar(Pool& pool, int window_bits) : pool_(&pool), bits_(window_bits) {}

  [[gnu::always_inline]] void add(Time time, std::uint32_t node, const Action& action) {
    const std::int64_t window = time.count() >> bits_;
    Recent& recent = recent_[static_cast<std::size_t>(window) % recent_.size()];
    if (recent.window != window) [[unlikely]] {
      look_up(recent, window);
    }
    new (recent.events->append(*pool_))
        NodeEvent{static_cast<std::uint32_t>(time.count() - (window << bits_)), node, action};
  }

  /// The first window that has events; `no_window` if none has.
  std::int64_t first_window() const { return first_; }
  /// Removes the events of a window. No earlier one may have any, and it must get no more.
  EventList take(std::int64_t window);

 private:
  struct Recent {
    std::int64_t window = no_window;
    EventList* events = nullptr;
  };

  void look_up(Recent& recent, std::int64_t window);

  Pool* pool_;
  int bits_;
  std::int64_t first_ = no_window;
  std::map<std::int64_t, EventList> windows_;
  std::array<Recent, 1024> recent_;
};

}  // namespace hopcast
