#include "scenarios/workloads/groups.hpp"

#include <fmt/ranges.h>

#include "protocols/collectives/collective.hpp"
#include "scenarios/format/limits.hpp"
#include "topologies/importers/host_list.hpp"

namespace hopcast {

std::vector<RankId> listed_ranks(const std::vector<std::string>& ranges, const Job& job) {
  std::vector<RankId> members;
  for (const std::string& number : expand_host_list(fmt::format("[{}]", fmt::join(ranges, ",")))) {
    members.push_back(
        static_cast<int>(std::min<std::int64_t>(parse_count(number), std::numeric_limits<int>::max())));
    check_rank("a rank", members.back(), job);
  }
  return members;
}

Parameters Groups::parameters() {
  const auto declare_listed = [](Listed& group) {
    return section("", "A group", [&group]() -> Parameters {
      return {list("ranks", group.ranks, "Its members in order, as numbers or ranges such as 0-7,12",
                   [](std::string& range) { return value("", range, "Ranks"); })
                  .required()};
    });
  };
  return {value("groups", count_, "Divides the ranks into this many groups, which run the collective at once",
                {{1, most_ranks}}),
          choice("grouping", grouping_,
                 {{"block", "Neighbouring ranks"},
                  {"cyclic", "Ranks that lie `groups` apart"},
                  {"random", "Any ranks, in any order"}},
                 "Which ranks form a group"),
          list("subgroups", listed_, "In place of those: groups that may overlap, or leave ranks out",
               declare_listed)};
}

void Groups::divide(const Job& job) {
  check_ranks_at_least(fmt::format("groups = {}", count_), count_, job);
  std::vector<int> order =
      RandomStream(job.machine.seed, "groups").permutation(grouping_ == Grouping::random ? job.ranks : 0);
  const Blocks runs = Blocks::even(Bytes(job.ranks), count_, Bytes(1));
  for (int index = 0; index < count_; ++index) {
    const auto first = static_cast<int>(runs.offset(index).count());
    const auto size = static_cast<int>(runs.size(index).count());
    if (grouping_ == Grouping::random) {
      groups_.push_back(Group::of({order.begin() + first, order.begin() + first + size}));
    } else {
      groups_.push_back(grouping_ == Grouping::block ? Group::range(first, size)
                                                     : Group::range(index, size, count_));
    }
  }
}

void Groups::prepare(const Job& job) {
  if (listed_.empty()) {
    divide(job);
  } else if (count_ != 1 || grouping_ != Grouping::block || std::ssize(listed_) > most_collective_slots) {
    throw InputError(
        fmt::format(R"(subgroups takes at most {} groups, and neither "groups" nor "grouping" beside it)",
                    most_collective_slots));
  }
  for (const Listed& group : listed_) {
    groups_.push_back(in_context(fmt::format("subgroups[{}]", groups_.size()),
                                 [&] { return Group::of(listed_ranks(group.ranks, job)); }));
  }
  memberships_.resize(is_whole() ? 0 : job.ranks);
  for (int index = 0; !is_whole() && index < std::ssize(groups_); ++index) {
    for (int rank = 0; rank < groups_[index].size(); ++rank) {
      memberships_[groups_[index][rank]].push_back(index);
    }
  }
}

}  // namespace hopcast
