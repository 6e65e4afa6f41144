#pragma once

#include "protocols/runtime/group.hpp"
#include "scenarios/workloads/workload.hpp"

namespace hopcast {

/// The ranks in a list of numbers and ranges, such as 0-7,12. Throws InputError.
std::vector<RankId> listed_ranks(const std::vector<std::string>& ranges, const Job& job);

/// The groups of a job's ranks on which a collective runs at once.
class Groups {
 public:
  Parameters parameters();
  /// Forms the groups. Throws InputError.
  void prepare(const Job& job);

  const std::vector<Group>& all() const { return groups_; }
  /// Whether there is just one group, of all ranks in order.
  bool is_whole() const { return count_ == 1 && listed_.empty() && grouping_ != Grouping::random; }
  /// The indices of the groups that a rank is in. Not for use if `is_whole()`.
  const std::vector<int>& of(int rank) const { return memberships_[rank]; }
  /// Two groups that share a rank have different slots.
  int slot(int group) const { return listed_.empty() ? 0 : group; }

 private:
  enum class Grouping : std::uint8_t { block, cyclic, random };
  struct Listed {
    std::vector<std::string> ranks;
  };

  void divide(const Job& job);

  int count_ = 1;
  Grouping grouping_ = Grouping::block;
  std::vector<Listed> listed_;
  std::vector<Group> groups_;
  std::vector<std::vector<int>> memberships_;
};

}  // namespace hopcast
