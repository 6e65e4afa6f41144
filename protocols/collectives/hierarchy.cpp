#include "protocols/collectives/hierarchy.hpp"

#include <unordered_map>

namespace hopcast {

Hierarchy::Hierarchy(const Group& group, const Machine& machine) {
  if (machine.seats.empty() && machine.ranks_per_node == 1) {
    one_node = group.size() == 1;
    return;
  }
  std::unordered_map<int, int> numbers;
  std::vector<std::vector<int>> ranks;
  for (int rank = 0; rank < group.size(); ++rank) {
    const auto [number, is_new] =
        numbers.emplace(machine.node_of(group[rank]), static_cast<int>(ranks.size()));
    if (is_new) {
      ranks.emplace_back();
    }
    consecutive = consecutive && number->second + 1 == std::ssize(ranks);
    ranks[number->second].push_back(rank);
  }
  one_node = ranks.size() == 1;
  if (one_node || std::ssize(ranks) == group.size()) {
    return;
  }

  seats.resize(group.size());
  std::vector<RankId> firsts;
  for (const std::vector<int>& own : ranks) {
    starts.push_back(std::ssize(by_node));
    std::vector<RankId> members;
    for (const int rank : own) {
      seats[rank] = {static_cast<int>(nodes.size()), static_cast<int>(members.size())};
      members.push_back(group[rank]);
      by_node.push_back(rank);
    }
    balanced = balanced && own.size() == ranks.front().size();
    firsts.push_back(members.front());
    nodes.push_back({Group::of(std::move(members))});
  }
  starts.push_back(group.size());
  leaders = {Group::of(std::move(firsts))};
}

}  // namespace hopcast
