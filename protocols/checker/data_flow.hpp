#pragma once

#include <unordered_map>

#include "protocols/checker/symbolic_memory.hpp"
#include "protocols/runtime/data_observer.hpp"

namespace hopcast {

/// Runs a program's sends, copies and reductions on symbolic data. Each method throws WrongResult.
///
/// What it finds holds for every timing: received data lands only once its receive is awaited, and until an
/// operation is awaited, any use of its buffer that could race with it is an error.
class DataFlow final : public DataObserver {
 public:
  struct Rules {
    Bytes element{1};
    bool commutative = true;
    /// Whether to track whom each rank has heard from, directly or not. Barriers need it.
    bool track_hearing = false;
  };

  DataFlow(int ranks, Rules rules);

  SymbolicMemory& memory(RankId rank) { return ranks_[rank].memory; }
  bool has_heard(RankId rank, RankId from) const {
    return (ranks_[rank].heard[from / 64] >> (from % 64) & 1) != 0;
  }
  /// Throws if the rank has an operation that it never awaited.
  void check_idle(RankId rank) const;

  void sent(const Operation& send, const Message& message) override;
  void posted(const Operation& receive) override;
  void matched(const Message& message, const Operation& receive) override;
  void awaited(const Operation& operation) override;
  void moved(RankId source, const Slice& from, RankId destination, const Slice& to) override;
  void reduced(RankId rank, const Slice& left, const Slice& right, const Slice& result) override;

 private:
  using Heard = std::vector<std::uint64_t>;
  struct Payload {
    Contents contents;
    Heard heard;
  };
  struct Pending {
    Slice data;
    bool receives;
    bool awaited = false;
    std::optional<Payload> payload;
  };
  struct Rank {
    SymbolicMemory memory;
    Heard heard;
    std::unordered_map<const Operation*, Pending> pending;
  };

  void check_free(RankId rank, const Slice& slice, bool writes) const;
  Payload load(RankId rank, const Slice& slice) const;
  void store(RankId rank, const Slice& slice, const Payload& payload);
  void land(RankId rank, const Operation& receive);
  void begin(const Operation& operation, bool receives);
  Piece combine(RankId rank, Piece left, const Piece& right) const;

  Rules rules_;
  std::vector<Rank> ranks_;
  std::unordered_map<const Message*, Payload> in_flight_;
};

}  // namespace hopcast
