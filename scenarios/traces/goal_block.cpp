#include "scenarios/traces/goal_block.hpp"

#include <memory_resource>
#include <unordered_map>

namespace hopcast {

void GoalBlock::add_step(std::string_view label, const Schedule::Step& step, std::size_t offset) {
  steps_.push_back(step);
  labels_.push_back({label, offset});
}

void GoalBlock::add_dependency(std::string_view dependent, std::string_view prerequisite, bool on_start,
                               std::size_t offset) {
  dependencies_.push_back({dependent, prerequisite, on_start, offset});
}

void GoalBlock::resolve_labels() {
  std::pmr::monotonic_buffer_resource memory;
  std::pmr::unordered_map<std::string_view, std::uint32_t> steps(2 * labels_.size(), &memory);
  for (std::uint32_t index = 0; const Label& label : labels_) {
    if (!label.name.empty() && !steps.emplace(label.name, index).second) {
      lexer_.refuse(label.offset, fmt::format("this rank already has the label {}", quote(label.name)));
    }
    ++index;
  }
  for (Dependency& dependency : dependencies_) {
    const auto find = [&](std::string_view name) {
      const auto found = steps.find(name);
      if (found == steps.end()) {
        lexer_.refuse(dependency.offset, fmt::format("this rank has no operation labelled {}", quote(name)));
      }
      return found->second;
    };
    dependency.dependent = find(dependency.dependent_label);
    dependency.prerequisite = find(dependency.prerequisite_label);
  }
}

Schedule::Rank GoalBlock::link() {
  resolve_labels();
  std::ranges::sort(dependencies_, {}, [this](const Dependency& d) {
    return std::tuple(d.prerequisite, !d.on_start, steps_[d.dependent].kind, d.dependent);
  });
  Schedule::Rank graph{.steps = steps_};
  graph.edges.reserve(dependencies_.size());
  for (const Dependency& dependency : dependencies_) {
    Schedule::Step& step = graph.steps[dependency.prerequisite];
    if (step.on_start + step.on_end == 0) {
      step.first_edge = static_cast<std::uint32_t>(graph.edges.size());
    }
    ++(dependency.on_start ? step.on_start : step.on_end);
    ++graph.steps[dependency.dependent].prerequisites;
    graph.edges.push_back(dependency.dependent);
  }
  refuse_cycles(graph);
  steps_.clear();
  labels_.clear();
  dependencies_.clear();
  return graph;
}

void GoalBlock::refuse_cycles(const Schedule::Rank& graph) const {
  if (std::ranges::all_of(dependencies_, [](const Dependency& d) { return d.prerequisite < d.dependent; })) {
    return;
  }
  // Kahn's algorithm: what is never released lies on a cycle or behind one.
  std::vector<std::uint32_t> unmet;
  std::vector<std::uint32_t> released;
  for (const Schedule::Step& step : graph.steps) {
    if (step.prerequisites == 0) {
      released.push_back(static_cast<std::uint32_t>(unmet.size()));
    }
    unmet.push_back(step.prerequisites);
  }
  for (std::size_t next = 0; next < released.size(); ++next) {
    const Schedule::Step& step = graph.steps[released[next]];
    for (const std::uint32_t dependent :
         std::span(graph.edges).subspan(step.first_edge, step.on_start + step.on_end)) {
      if (--unmet[dependent] == 0) {
        released.push_back(dependent);
      }
    }
  }
  if (released.size() == graph.steps.size()) {
    return;
  }
  // Walking back along unmet dependencies must end up on the cycle itself.
  std::vector<const Dependency*> blocker(graph.steps.size());
  const Dependency* on_cycle = nullptr;
  for (const Dependency& dependency : dependencies_) {
    if (unmet[dependency.prerequisite] > 0) {
      on_cycle = blocker[dependency.dependent] = &dependency;
    }
  }
  for (std::size_t walked = 0; on_cycle != nullptr; on_cycle = blocker[on_cycle->prerequisite]) {
    if (++walked > graph.steps.size()) {
      lexer_.refuse(on_cycle->offset,
                    fmt::format("{} depends on itself through a cycle of requirements, so it can never start",
                                quote(on_cycle->dependent_label)));
    }
  }
}

}  // namespace hopcast
