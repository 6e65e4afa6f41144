#include "scenarios/results/fabric_picture.hpp"

#include <fmt/format.h>

#include <set>

namespace hopcast {
namespace {

constexpr std::size_t most_in_level = 36;
/// Switches that lie further from any node share this level.
constexpr int highest_level = 6;

class FoldedFabric {
 public:
  struct Part {
    int level;
    int number;

    friend auto operator<=>(const Part&, const Part&) = default;
  };

  explicit FoldedFabric(const Wiring& wiring)
      : wiring_(wiring), parts_(wiring.switches(), {highest_level, 0}) {
    wiring.for_each_cable(
        [this](const Cable& cable) { parts_[cable.to].level = cable.at_node ? 1 : parts_[cable.to].level; });
    for (int level = 2; level < highest_level; ++level) {
      wiring.for_each_cable([&](const Cable& cable) {
        if (!cable.at_node && std::min(parts_[cable.from].level, parts_[cable.to].level) == level - 1) {
          parts_[cable.from].level = std::min(parts_[cable.from].level, level);
          parts_[cable.to].level = std::min(parts_[cable.to].level, level);
        }
      });
    }
    for (int level = 1; level <= highest_level; ++level) {
      fold(level);
    }
  }

  std::pair<Part, Part> ends_of(const Cable& cable) const {
    const Part to = parts_[cable.to];
    if (cable.at_node) {
      return {{0, folds_nodes() ? to.number : cable.from}, to};
    }
    return std::minmax(parts_[cable.from], to);
  }

  std::string name_of(Part part) const {
    if (part.level > 0) {
      return names_.at(part);
    }
    return folds_nodes() ? "nodes of " + names_.at({1, part.number}) : wiring_.node_name(part.number);
  }

 private:
  bool folds_nodes() const { return std::cmp_greater(wiring_.nodes(), most_in_level); }

  void fold(int level) {
    // Each unit is a name and its switches.
    std::vector<std::pair<std::string, std::vector<int>>> units;
    const bool is_crowded = std::cmp_greater(std::ranges::count(parts_, level, &Part::level), most_in_level);
    for (int index = 0; index < wiring_.switches(); ++index) {
      if (parts_[index].level == level) {
        std::string name = wiring_.switch_name(index);
        if (is_crowded && name.starts_with("group")) {
          name = name.substr(0, name.find('-')) + (level > 1 ? " spines" : "");
        }
        (!units.empty() && units.back().first == name ? units.back()
                                                      : units.emplace_back(name, std::vector<int>()))
            .second.push_back(index);
      }
    }
    const std::size_t in_run = (units.size() + most_in_level - 1) / most_in_level;
    for (std::size_t first = 0; first < units.size(); first += in_run) {
      const std::span run = std::span(units).subspan(first, std::min(in_run, units.size() - first));
      const Part part{level, static_cast<int>(first / in_run)};
      names_[part] =
          run.size() == 1 ? run.front().first : fmt::format("{} to {}", run.front().first, run.back().first);
      for (const auto& unit : run) {
        std::ranges::for_each(unit.second, [&](int index) { parts_[index] = part; });
      }
    }
  }

  const Wiring& wiring_;
  std::vector<Part> parts_;  // by switch
  std::map<Part, std::string> names_;
};

}  // namespace

std::vector<NamedCells> fabric_picture(const Machine& machine, const Outcome& outcome) {
  if (outcome.links.empty() || outcome.duration == Time()) {
    return {};
  }
  const Links links(machine);
  std::vector<NamedCells> lines;
  for (int index = 0; index < machine.site_count(); ++index) {
    const ClusterLinks& own = links.of_site(index);
    const FoldedFabric folded(own.fabric().wiring());
    std::map<std::pair<FoldedFabric::Part, FoldedFabric::Part>, std::pair<std::int64_t, Time>> edges;
    own.fabric().for_each_cable([&](CableId id, int /*plane*/, const Cable& cable) {
      auto& [cables, busy] = edges[folded.ends_of(cable)];
      const LinkId link = own.first_link() + forward(id);
      busy = std::max({busy, outcome.links[link].busy, outcome.links[link + 1].busy});
      ++cables;
    });
    const Site& site = machine.cluster(index);
    for (const auto& [ends, load] : edges) {
      lines.push_back({{"from", {site.qualified(folded.name_of(ends.first))}},
                       {"to", {site.qualified(folded.name_of(ends.second))}},
                       {"from_level", {std::int64_t{ends.first.level}}},
                       {"to_level", {std::int64_t{ends.second.level}}},
                       {"cables", {load.first}},
                       {"utilisation", {std::min(load.second / outcome.duration, 1.0)}}});
    }
  }
  return lines;
}

}  // namespace hopcast
