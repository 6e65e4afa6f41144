#include "scenarios/traces/goal_block.hpp"

#include <bit>

#include "sim/kernel/random.hpp"

namespace hopcast {
namespace {

constexpr std::uint32_t no_step = std::numeric_limits<std::uint32_t>::max();

/// The limit on a file's size leaves room for every index.
Schedule::Edge edge(std::size_t step, bool is_sole) {
  return {static_cast<std::uint32_t>(step) & 0x7fffffffU, is_sole ? 1U : 0U};
}

}  // namespace

/// The hash slot that holds the label's step, or else the free slot where it belongs.
[[gnu::always_inline]] inline std::uint32_t& GoalBlock::slot_of(std::string_view name) {
  std::uint64_t hash = 0;
  for (const char letter : name) {
    hash = 257 * hash + static_cast<unsigned char>(letter);
  }
  for (hash = mix_bits(hash);; ++hash) {
    std::uint32_t& slot = slots_[hash & (slots_.size() - 1)];
    if (slot == no_step ||
        std::ranges::equal(labels_[slot].name, name, [](char a, char b) { return a == b; })) {
      return slot;
    }
  }
}

void GoalBlock::resolve_labels() {
  slots_.assign(std::bit_ceil(3 * labels_.size()), no_step);
  for (std::uint32_t index = 0; const Label& label : labels_) {
    if (!label.name.empty() && std::exchange(slot_of(label.name), index) != no_step) {
      lexer_.refuse(label.offset, fmt::format("this rank already has the label {}", quote(label.name)));
    }
    ++index;
  }
  for (Dependency& dependency : dependencies_) {
    dependency.dependent = slot_of(dependency.dependent_label);
    dependency.prerequisite = slot_of(dependency.prerequisite_label);
    if (dependency.dependent == no_step || dependency.prerequisite == no_step) {
      lexer_.refuse(dependency.offset,
                    fmt::format("this rank has no operation labelled {}",
                                quote(dependency.dependent == no_step ? dependency.dependent_label
                                                                      : dependency.prerequisite_label)));
    }
  }
}

Schedule::Rank GoalBlock::link(Pool& memory) {
  resolve_labels();
  const auto order = [this](const Dependency& d) {
    return std::tuple(d.prerequisite, !d.on_start, steps_[d.dependent].kind, d.dependent);
  };
  if (!std::ranges::is_sorted(dependencies_, {}, order)) {
    std::ranges::sort(dependencies_, {}, order);
  }
  for (const Dependency& dependency : dependencies_) {
    Schedule::Dependents& dependents = steps_[dependency.prerequisite].dependents;
    ++(dependency.on_start ? dependents.on_start : dependents.on_end);
    ++steps_[dependency.dependent].prerequisites;
  }
  edges_.clear();
  for (auto dependency = dependencies_.begin(); dependency != dependencies_.end();) {
    Schedule::Dependents& dependents = steps_[dependency->prerequisite].dependents;
    dependents.few[0] = edge(edges_.size(), false);
    for (std::uint32_t index = 0; index < dependents.on_start + dependents.on_end; ++index, ++dependency) {
      (dependents.are_few() ? dependents.few.at(index) : edges_.emplace_back()) =
          edge(dependency->dependent, steps_[dependency->dependent].prerequisites == 1);
    }
  }
  const Schedule::Rank graph{memory.keep(steps_), memory.keep(edges_)};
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
    for (const Schedule::Edge out : graph.edges_of(graph.steps[released[next]].dependents)) {
      if (--unmet[out.step] == 0) {
        released.push_back(out.step);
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
