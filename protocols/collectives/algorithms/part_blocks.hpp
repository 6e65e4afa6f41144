#pragma once

#include "protocols/collectives/levels.hpp"

namespace hopcast {

enum class Into : std::uint8_t { rank_order, part_order };

/// The ranks' blocks, in a buffer that has them part by part.
class PartBlocks {
 public:
  PartBlocks(const Levels& levels, const Blocks& by_rank);
  PartBlocks(const PartBlocks&) = delete;
  PartBlocks& operator=(const PartBlocks&) = delete;
  ~PartBlocks() = default;

  /// All the blocks of one part.
  Slice of(const Slice& buffer, int part) const {
    const std::vector<std::int64_t>& starts = levels_.all.starts;
    return by_part_.of(buffer, static_cast<int>(starts[part]), static_cast<int>(starts[part + 1]));
  }
  Slice own(const Slice& buffer) const { return of(buffer, levels_.place.part); }
  /// A block for each rank of this rank's part.
  Blocks within() const {
    return by_part_.some(static_cast<int>(levels_.all.starts[levels_.place.part]), levels_.part.size());
  }
  /// A block for each part.
  Blocks among();

  /// Copies between rank order and part order. If the two orders agree it is free, and `from` must be `to`.
  CoreWork reorder(const Slice& from, const Slice& to, Into order) const;

 private:
  const Levels& levels_;
  Blocks by_rank_;
  Blocks by_part_;
  std::vector<std::int64_t> starts_;
  std::vector<std::int64_t> part_starts_;
};

}  // namespace hopcast
