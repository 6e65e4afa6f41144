#pragma once

#include <string_view>
#include <vector>

#include "scenarios/traces/goal_lexer.hpp"
#include "scenarios/traces/schedule.hpp"

namespace hopcast {

/// Collects one rank's labelled steps and dependencies, in any order, and links them into a graph.
/// Each `offset` is a place in the text, for messages.
class GoalBlock {
 public:
  explicit GoalBlock(const GoalLexer& lexer) : lexer_(lexer) {}

  /// The label may be empty.
  Schedule::Step& add_step(std::string_view label, std::size_t offset) {
    labels_.emplace_back(label, offset);
    static constexpr Schedule::Step blank;  // copied faster than it is cleared
    return steps_.emplace_back(blank);
  }
  void add_dependency(std::string_view dependent, std::string_view prerequisite, bool on_start,
                      std::size_t offset) {
    dependencies_.emplace_back(dependent, prerequisite, on_start, offset);
  }

  /// Leaves the block empty for the next rank. Refuses an unknown or repeated label, and a cycle.
  Schedule::Rank link(Pool& memory);

 private:
  struct Label {
    std::string_view name;
    std::size_t offset;
  };
  struct Dependency {
    std::string_view dependent_label;
    std::string_view prerequisite_label;
    bool on_start;
    std::size_t offset;
    std::uint32_t dependent = 0;
    std::uint32_t prerequisite = 0;
  };

  std::uint32_t& slot_of(std::string_view name);
  void resolve_labels();
  void refuse_cycles(const Schedule::Rank& graph) const;

  const GoalLexer& lexer_;
  std::vector<Schedule::Step> steps_;
  std::vector<Schedule::Edge> edges_;
  std::vector<Label> labels_;
  std::vector<Dependency> dependencies_;
  /// A hash table of steps by label, reused for each rank: allocating one took a third of the time to read.
  std::vector<std::uint32_t> slots_;
};

}  // namespace hopcast
