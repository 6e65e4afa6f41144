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
  void add_step(std::string_view label, const Schedule::Step& step, std::size_t offset);
  void add_dependency(std::string_view dependent, std::string_view prerequisite, bool on_start,
                      std::size_t offset);

  /// Leaves the block empty for the next rank. Refuses an unknown or repeated label, and a cycle.
  Schedule::Rank link();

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

  void resolve_labels();
  void refuse_cycles(const Schedule::Rank& graph) const;

  const GoalLexer& lexer_;
  std::vector<Schedule::Step> steps_;
  std::vector<Label> labels_;
  std::vector<Dependency> dependencies_;
};

}  // namespace hopcast
