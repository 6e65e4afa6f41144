#include "protocols/collectives/hierarchy.hpp"

#include <unordered_map>

namespace hopcast {
namespace {

std::vector<std::vector<int>> divide(const Group& group, const Machine& machine, Division division) {
  std::unordered_map<int, int> numbers;
  std::vector<std::vector<int>> parts;
  for (int rank = 0; rank < group.size(); ++rank) {
    const int home =
        division == Division::nodes ? machine.node_of(group[rank]) : machine.site_of(group[rank]);
    if (division == Division::runs && !numbers.contains(home)) {
      numbers.clear();
    }
    const auto [number, is_new] = numbers.emplace(home, static_cast<int>(parts.size()));
    if (is_new) {
      parts.emplace_back();
    }
    parts[number->second].push_back(rank);
  }
  return parts;
}

}  // namespace

Hierarchy::Hierarchy(const Group& group, const Machine& machine, Division division) {
  const bool by_node = division == Division::nodes;
  if (by_node ? machine.seats.empty() && machine.ranks_per_node == 1 : machine.site_count() == 1) {
    is_undivided = !by_node || group.size() == 1;
    return;
  }
  const std::vector<std::vector<int>> ranks = divide(group, machine, division);
  is_undivided = ranks.size() == 1;
  if (is_undivided || (by_node && std::ssize(ranks) == group.size())) {
    return;
  }

  places.resize(group.size());
  std::vector<RankId> firsts;
  for (const std::vector<int>& own : ranks) {
    starts.push_back(std::ssize(by_part));
    std::vector<RankId> members;
    for (const int rank : own) {
      places[rank] = {static_cast<int>(parts.size()), static_cast<int>(members.size())};
      members.push_back(group[rank]);
      by_part.push_back(rank);
    }
    balanced = balanced && own.size() == ranks.front().size();
    firsts.push_back(members.front());
    parts.push_back({Group::of(std::move(members))});
  }
  consecutive = std::ranges::is_sorted(by_part);
  starts.push_back(group.size());
  leaders = {Group::of(std::move(firsts))};
}

const Hierarchy& Context::hierarchy(const Machine& machine, Division division) const {
  std::shared_ptr<const Hierarchy>& known = hierarchies.at(static_cast<std::size_t>(division));
  if (!known) {
    known = std::make_shared<Hierarchy>(group, machine, division);
  }
  return *known;
}

}  // namespace hopcast
