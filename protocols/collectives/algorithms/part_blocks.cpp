#include "protocols/collectives/algorithms/part_blocks.hpp"

#include "protocols/runtime/limits.hpp"

namespace hopcast {

PartBlocks::PartBlocks(const Levels& levels, const Blocks& by_rank)
    : levels_(levels), by_rank_(by_rank), by_part_(by_rank) {
  if (!by_rank.are_equal() && !levels.all.consecutive) {
    check_in_flight(std::int64_t{by_rank.count()} * by_rank.count());  // each rank has this table
    starts_.push_back(0);
    for (const int rank : levels.all.by_part) {
      starts_.push_back(starts_.back() + by_rank.size(rank).count());
    }
    by_part_ = Blocks::listed(starts_);
  }
}

Blocks PartBlocks::among() {
  if (by_rank_.are_equal()) {
    return levels_.by_part(by_rank_.size(0));
  }
  part_starts_.resize(levels_.all.starts.size());
  std::ranges::transform(levels_.all.starts, part_starts_.begin(), [this](std::int64_t place) {
    return by_part_.offset(static_cast<int>(place)).count();
  });
  return Blocks::listed(part_starts_);
}

CoreWork PartBlocks::reorder(const Slice& from, const Slice& to, Into order) const {
  if (levels_.all.consecutive) {
    return {};
  }
  return levels_.part.copy_pieces(by_rank_.total(), [&](const auto& move) {
    for (int place = 0; const int rank : levels_.all.by_part) {
      order == Into::rank_order ? move(by_part_.of(from, place), by_rank_.of(to, rank))
                                : move(by_rank_.of(from, rank), by_part_.of(to, place));
      ++place;
    }
  });
}

}  // namespace hopcast
