#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "models/machine/machine.hpp"

namespace hopcast {

/// An ordered set of the machine's ranks. A regular one is arithmetic, and takes no memory.
class Group {
 public:
  static Group range(RankId first, int size, int stride = 1) { return {first, size, stride}; }
  /// Throws InputError if a rank is listed twice.
  static Group of(std::vector<RankId> members);

  int size() const { return size_; }
  RankId operator[](int rank) const { return members_.empty() ? first_ + rank * stride_ : members_[rank]; }
  std::vector<RankId> members() const;
  /// The rank of `member` in the group, if it belongs to it.
  std::optional<int> rank_of(RankId member) const;

 private:
  Group(RankId first, int size, int stride) : first_(first), size_(size), stride_(stride) {}

  RankId first_;
  int size_;
  int stride_;
  std::vector<RankId> members_;
  std::unordered_map<RankId, int> ranks_;
};

}  // namespace hopcast
