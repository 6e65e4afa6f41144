#pragma once

#include <vector>

#include "models/network/transfer.hpp"
#include "models/observers/causes.hpp"

namespace hopcast {

/// What a timeline is to show.
struct TimelineScope {
  /// Rising; empty for all.
  std::vector<RankId> ranks;
  Time from;
  Time to = Time::max();

  bool has(RankId rank) const { return ranks.empty() || std::ranges::binary_search(ranks, rank); }
  bool meets(Time start, Time end) const { return end >= from && start <= to; }
};

/// What happened when.
struct Timeline {
  static constexpr std::size_t most_entries = 2'000'000;

  struct Work {
    RankId rank;
    int core;
    Cause cause;
    Time start;
    Time end;
  };
  /// From when a NIC is given it until it has arrived.
  struct Flight {
    RankId source;
    RankId destination;
    int rail;
    Phase phase;
    Bytes size;
    Time start;
    Time end;
  };
  /// From its send until it meets its receive.
  struct Message {
    RankId source;
    RankId destination;
    std::uint32_t tag;
    bool is_rendezvous;
    Bytes size;
    Time start;
    Time end;
  };

  std::vector<Work> work;
  std::vector<Flight> flights;
  std::vector<Message> messages;
};

/// Keeps what lies within a scope. Throws InputError past Timeline::most_entries.
struct TimelineLog {
  void add(const Timeline::Work& work);
  void add(const Timeline::Flight& flight);
  void add(const Timeline::Message& message);

  TimelineScope scope;
  Timeline timeline;
};

}  // namespace hopcast
