#pragma once

#include <memory>

#include "protocols/matching/match_index.hpp"
#include "sim/kernel/fifo.hpp"

namespace hopcast {

/// A rank's posted receives or its unexpected messages.
///
/// Most matches are near the front, so the queue is a plain list. When a search runs long, the items move to
/// an index and stay there until it is empty.
template <class Item, Holds Side>
class MatchQueue {
 public:
  void add(Item& item) {
    if (index_) [[unlikely]] {
      index_->add(item);
    } else {
      list_.push(item);
    }
  }

  /// Removes and returns the oldest item that matches, or null.
  Item* take(const Envelope& envelope) {
    Item* previous = nullptr;
    int searched = 0;
    for (Item* item = list_.first(); item != nullptr; item = item->next) {
      if (Side == Holds::receives ? matches(item->envelope, envelope) : matches(envelope, item->envelope)) {
        return &list_.remove_after(previous);
      }
      if (++searched == longest_search) {
        return take_from_index(envelope);
      }
      previous = item;
    }
    return index_ ? take_from_index(envelope) : nullptr;
  }

  /// Whether a receive would find a message.
  bool has(const Envelope& envelope) {
    int searched = 0;
    for (const Item* item = list_.first(); item != nullptr; item = item->next) {
      if (matches(envelope, item->envelope)) {
        return true;
      }
      if (++searched == longest_search) {
        return index().has(envelope);
      }
    }
    return index_ && index_->has(envelope);
  }

  void prefetch() const { __builtin_prefetch(list_.first()); }

  /// Visits the items. Of those that one envelope would match, the oldest comes first.
  void for_each(const auto& visit) const {
    for (const Item* item = list_.first(); item != nullptr; item = item->next) {
      visit(*item);
    }
    if (index_) {
      index_->for_each(visit);
    }
  }

 private:
  static constexpr int longest_search = 16;

  MatchIndex<Item, Side>& index() {
    if (!index_) {
      index_ = std::make_unique<MatchIndex<Item, Side>>();
      while (!list_.empty()) {
        index_->add(list_.pop());
      }
    }
    return *index_;
  }

  [[gnu::noinline]] Item* take_from_index(const Envelope& envelope) {
    Item* item = index().take(envelope);
    if (index_->empty()) {
      index_.reset();
    }
    return item;
  }

  Fifo<Item> list_;
  std::unique_ptr<MatchIndex<Item, Side>> index_;
};

}  // namespace hopcast
