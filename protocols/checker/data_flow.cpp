#include "protocols/checker/data_flow.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace hopcast {
namespace {

bool overlap(const Slice& a, const Slice& b) {
  return a.buffer == b.buffer && std::max(a.offset, b.offset) < std::min(a.end(), b.end());
}

void check_sizes(RankId rank, std::string_view action, Bytes a, Bytes b) {
  if (a != b) {
    throw WrongResult(fmt::format("rank {} {} {} B where {} B belong", rank, action, a.count(), b.count()));
  }
}

}  // namespace

DataFlow::DataFlow(int ranks, Rules rules) : rules_(rules), ranks_(ranks) {
  for (RankId rank = 0; rules.track_hearing && rank < ranks; ++rank) {
    ranks_[rank].heard.resize(ranks / 64 + 1);
    ranks_[rank].heard[rank / 64] = std::uint64_t{1} << (rank % 64);
  }
}

void DataFlow::check_free(RankId rank, const Slice& slice, bool writes) const {
  for (const auto& [operation, pending] : ranks_[rank].pending) {
    if ((writes || pending.receives) && overlap(slice, pending.data)) {
      throw WrongResult(fmt::format("rank {} {} a buffer before it has waited for the {} that uses it", rank,
                                    writes ? "writes" : "reads", pending.receives ? "receive" : "send"));
    }
  }
}

void DataFlow::check_idle(RankId rank) const {
  if (!ranks_[rank].pending.empty()) {
    throw WrongResult(fmt::format("rank {} ends without waiting for a send or a receive", rank));
  }
}

DataFlow::Payload DataFlow::load(RankId rank, const Slice& slice) const {
  check_free(rank, slice, false);
  return {ranks_[rank].memory.read(slice), ranks_[rank].heard};
}

void DataFlow::store(RankId rank, const Slice& slice, const Payload& payload) {
  check_free(rank, slice, true);
  ranks_[rank].memory.write(slice, payload.contents);
  for (std::size_t word = 0; word < payload.heard.size(); ++word) {
    ranks_[rank].heard[word] |= payload.heard[word];
  }
}

void DataFlow::begin(const Operation& operation, bool receives) {
  if (!ranks_[operation.owner].pending.emplace(&operation, Pending{operation.data, receives}).second) {
    check_idle(operation.owner);  // a request was dropped, and its memory is in use again
  }
}

void DataFlow::sent(const Operation& send, const Message& message) {
  in_flight_[&message] = load(send.owner, send.data);
  begin(send, false);
}

void DataFlow::posted(const Operation& receive) {
  check_free(receive.owner, receive.data, true);
  begin(receive, true);
}

void DataFlow::matched(const Message& message, const Operation& receive) {
  Pending& pending = ranks_[receive.owner].pending.at(&receive);
  check_sizes(receive.owner, "receives", message.size, pending.data.size);
  pending.payload = std::move(in_flight_.extract(&message).mapped());
  if (pending.awaited) {
    land(receive.owner, receive);
  }
}

void DataFlow::awaited(const Operation& operation) {
  auto& all = ranks_[operation.owner].pending;
  const auto pending = all.find(&operation);
  if (pending == all.end()) {
    return;
  }
  pending->second.awaited = true;
  if (!pending->second.receives) {
    all.erase(pending);
  } else if (pending->second.payload) {
    land(operation.owner, operation);
  }
}

void DataFlow::land(RankId rank, const Operation& receive) {
  const Pending pending = std::move(ranks_[rank].pending.extract(&receive).mapped());
  store(rank, pending.data, *pending.payload);
}

void DataFlow::moved(RankId source, const Slice& from, RankId destination, const Slice& to) {
  check_sizes(destination, "copies", from.size, to.size);
  store(destination, to, load(source, from));
}

Piece DataFlow::combine(RankId rank, Piece left, const Piece& right) const {
  const std::int64_t element = rules_.element.count();
  if (left.ranks.empty() || right.ranks.empty() || left.origin != right.origin || left.group != right.group) {
    throw WrongResult(fmt::format("rank {} combines {} with {}", rank, left.describe(), right.describe()));
  }
  if (left.origin.count() % element != 0 || left.size.count() % element != 0) {
    throw WrongResult(fmt::format("rank {} combines a part of an element, at {}", rank, left.describe()));
  }
  std::vector<Piece::Range> all = std::exchange(left.ranks, {});
  all.insert(all.end(), right.ranks.begin(), right.ranks.end());
  if (rules_.commutative) {
    std::ranges::sort(all);
  }
  for (const Piece::Range& range : all) {
    if (!left.ranks.empty() && left.ranks.back().second == range.first) {
      left.ranks.back().second = range.second;
    } else {
      left.ranks.push_back(range);
    }
  }
  return left;
}

void DataFlow::reduced(RankId rank, const Slice& left, const Slice& right, const Slice& result) {
  check_sizes(rank, "combines", left.size, result.size);
  check_sizes(rank, "combines", right.size, result.size);
  Payload combined;
  zip(load(rank, left).contents, load(rank, right).contents,
      [&](Bytes /*offset*/, const Piece& a, const Piece& b) {
        combined.contents.push_back(combine(rank, a, b));
      });
  store(rank, result, combined);
}

}  // namespace hopcast
