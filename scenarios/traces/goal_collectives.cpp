#include "scenarios/traces/goal_collectives.hpp"

#include <algorithm>
#include <map>

namespace hopcast {
namespace {

using Step = Schedule::Step;

/// Schedgen keeps the communicator in a tag's top byte.
bool is_collective_tag(Tag tag) { return tag != any_tag && (tag & 0xffffff) >= 1'000'000; }

/// Visits each step with a collective's tag whose receiver also has a wildcard tag.
void for_each_exposed_step(Schedule& schedule, const std::vector<bool>& has_wildcard, const auto& visit) {
  for (int rank = 0; rank < std::ssize(schedule.ranks); ++rank) {
    for (auto& step : schedule.ranks[rank].steps) {
      const int receiver = step.kind == Schedule::Kind::send ? step.peer : rank;
      if (is_collective_tag(step.tag) && has_wildcard[receiver]) {
        visit(step, std::pair(receiver, step.tag));
      }
    }
  }
}

}  // namespace

void mark_collective_steps(Schedule& schedule) {
  std::vector<bool> has_wildcard;
  has_wildcard.reserve(schedule.ranks.size());
  for (const Schedule::Rank& rank : schedule.ranks) {
    has_wildcard.push_back(std::ranges::count(rank.steps, any_tag, &Step::tag) > 0);
  }
  std::map<std::pair<int, Tag>, std::int64_t> surplus;
  for_each_exposed_step(schedule, has_wildcard, [&](const Step& step, std::pair<int, Tag> key) {
    surplus[key] += step.kind == Schedule::Kind::send ? 1 : -1;
  });
  for_each_exposed_step(schedule, has_wildcard,
                        [&](Step& step, std::pair<int, Tag> key) { step.collective = surplus[key] == 0; });
}

}  // namespace hopcast
