#include "protocols/runtime/group.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/units/error.hpp"

namespace hopcast {

Group Group::of(std::vector<RankId> members) {
  const int stride = members.size() > 1 ? members[1] - members[0] : 1;
  if (!members.empty() && stride != 0 && std::ranges::adjacent_find(members, [stride](RankId a, RankId b) {
                                           return b - a != stride;
                                         }) == members.end()) {
    return range(members.front(), static_cast<int>(members.size()), stride);
  }
  Group group(0, static_cast<int>(members.size()), 1);
  group.members_ = std::move(members);
  for (int rank = 0; rank < group.size(); ++rank) {
    if (!group.ranks_.emplace(group[rank], rank).second) {
      throw InputError(fmt::format("a group lists rank {} twice", group[rank]));
    }
  }
  return group;
}

std::vector<RankId> Group::members() const {
  std::vector<RankId> all(size_);
  for (int rank = 0; rank < size_; ++rank) {
    all[rank] = (*this)[rank];
  }
  return all;
}

std::optional<int> Group::rank_of(RankId member) const {
  if (!members_.empty()) {
    const auto found = ranks_.find(member);
    return found == ranks_.end() ? std::nullopt : std::optional(found->second);
  }
  const int rank = (member - first_) / stride_;
  return rank >= 0 && rank < size_ && (*this)[rank] == member ? std::optional(rank) : std::nullopt;
}

}  // namespace hopcast
