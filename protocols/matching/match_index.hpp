#pragma once

#include <array>
#include <cstdint>
#include <list>
#include <unordered_map>

#include "protocols/matching/envelope.hpp"
#include "sim/kernel/intrusive_hash.hpp"
#include "sim/kernel/random.hpp"

namespace hopcast {

/// Which side's envelopes a queue holds, and so which side may have wildcards.
enum class Holds : std::uint8_t { receives, messages };

/// Finds the oldest match among any number of items in constant time.
///
/// A receive has one of four shapes: with or without each wildcard. A message matches exactly the four keys
/// that its envelope has under those shapes. So a receive is filed under its one key and a message looks
/// under four, or a message is filed under four and a receive looks under one. Shapes that no receive has
/// used are skipped.
///
/// Receives without wildcards, the usual case, are kept in a smaller table while no receive with one waits.
/// They are therefore older than all the others.
template <class Item, Holds Side>
class MatchIndex {
 public:
  bool empty() const { return entries_.empty() && exact_.empty(); }

  void add(Item& item) {
    if (Side == Holds::receives && entries_.empty() && shape_of(item.envelope) == 0) {
      exact_.add(item);
      return;
    }
    const auto entry = entries_.insert(entries_.end(), Entry{&item, added_++, {}});
    if constexpr (Side == Holds::receives) {
      used_[shape_of(item.envelope)] = true;
    }
    for (int shape = 0; shape < shapes; ++shape) {
      if (is_filed(item, shape)) {
        file(entry, shape);
      }
    }
  }

  /// Whether a receive with this envelope would match. Only for an index of messages.
  bool has(const Envelope& envelope) {
    start_using(shape_of(envelope));
    return chains_.contains(envelope);
  }

  Item* take(const Envelope& envelope) {
    if constexpr (Side == Holds::messages) {
      start_using(shape_of(envelope));
    }
    if (Item* item =
            exact_.take(number_of(envelope), [&](const Item& each) { return each.envelope == envelope; })) {
      return item;
    }
    auto oldest = entries_.end();
    for (int shape = 0; shape < shapes; ++shape) {
      if (Side == Holds::receives ? used_[shape] : shape == shape_of(envelope)) {
        const auto chain = chains_.find(key(envelope, shape));
        if (chain != chains_.end() &&
            (oldest == entries_.end() || chain->second.front()->order < oldest->order)) {
          oldest = chain->second.front();
        }
      }
    }
    return oldest == entries_.end() ? nullptr : remove(oldest);
  }

  void for_each(const auto& visit) const {
    exact_.for_each(visit);
    for (const Entry& entry : entries_) {
      visit(*entry.item);
    }
  }

 private:
  static constexpr int shapes = 4;

  struct Entry;
  using EntryPlace = typename std::list<Entry>::iterator;
  using Chain = std::list<EntryPlace>;
  struct Entry {
    Item* item;
    std::uint64_t order;
    std::array<typename Chain::iterator, shapes> places;
  };
  struct Hash {
    std::size_t operator()(const Envelope& e) const { return mix_bits(number_of(e)); }
  };

  static std::uint64_t number_of(const Envelope& e) {
    return mix_bits(std::uint64_t{e.context} << 32 | e.tag) + e.source;
  }
  static std::uint64_t number_of_item(const Item& item) { return number_of(item.envelope); }

  static int shape_of(const Envelope& e) {
    return (e.source == any_source ? 1 : 0) | (e.tag == any_tag ? 2 : 0);
  }
  static Envelope key(const Envelope& e, int shape) {
    return {e.context, (shape & 1) != 0 ? any_source : e.source, (shape & 2) != 0 ? any_tag : e.tag};
  }
  bool is_filed(const Item& item, int shape) const {
    return Side == Holds::receives ? shape == shape_of(item.envelope) : used_[shape];
  }

  void file(EntryPlace entry, int shape) {
    Chain& chain = chains_[key(entry->item->envelope, shape)];
    entry->places[shape] = chain.insert(chain.end(), entry);
  }

  void start_using(int shape) {
    if (!used_[shape]) {
      used_[shape] = true;
      for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
        file(entry, shape);
      }
    }
  }

  Item* remove(EntryPlace entry) {
    Item* item = entry->item;
    for (int shape = 0; shape < shapes; ++shape) {
      if (is_filed(*item, shape)) {
        const auto chain = chains_.find(key(item->envelope, shape));
        chain->second.erase(entry->places[shape]);
        if (chain->second.empty()) {
          chains_.erase(chain);
        }
      }
    }
    entries_.erase(entry);
    return item;
  }

  IntrusiveHash<Item, number_of_item> exact_;
  std::list<Entry> entries_;  // oldest first
  std::unordered_map<Envelope, Chain, Hash> chains_;
  std::array<bool, shapes> used_{};
  std::uint64_t added_ = 0;
};

}  // namespace hopcast
