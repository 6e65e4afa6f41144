#include "tools/api/fabrics.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <set>

#include "scenarios/format/json.hpp"
#include "scenarios/format/scenario.hpp"
#include "scenarios/machine/assembly.hpp"
#include "sim/units/text.hpp"
#include "topologies/analysis/drawing.hpp"
#include "topologies/importers/importers.hpp"

namespace hopcast {
namespace {

/// The first point of each different machine, with the swept keys that choose it.
std::vector<std::pair<std::size_t, NamedCells>> distinct_machines(const ScenarioSet& scenarios) {
  std::vector<std::pair<std::size_t, NamedCells>> machines;
  std::set<std::vector<std::string>> seen;
  for (std::size_t point = 0; point < scenarios.size(); ++point) {
    NamedCells keys = scenarios.parameters(point);
    std::erase_if(keys, [](const auto& key) {
      return key.first != "design" && !key.first.starts_with("machine") &&
             !key.first.starts_with("background");
    });
    std::vector<std::string> values(keys.size());
    std::ranges::transform(keys, values.begin(), [](const auto& key) { return key.second.exact(); });
    if (seen.insert(std::move(values)).second) {
      machines.emplace_back(point, std::move(keys));
    }
  }
  return machines;
}

void note_slow_cables(const Site& site, std::vector<SlowCable> cables, std::vector<std::string>& notes) {
  constexpr std::size_t most_named = 20;
  std::ranges::stable_sort(cables, {}, &SlowCable::speed);
  for (const SlowCable& slow : std::span(cables).first(std::min(cables.size(), most_named))) {
    notes.push_back(fmt::format(
        "the cable from {} to {} is slower than its peers: it has {}{:.3g}% of their rate",
        quote(site.qualified(slow.from)), quote(site.qualified(slow.to)),
        slow.rate.unlimited() ? "" : fmt::format("{:.4g} Gb/s, ", slow.rate.bytes_per_second() * 8e-9),
        100 * slow.speed));
  }
  if (cables.size() > most_named) {
    notes.push_back(fmt::format("{} more cables are slower than their peers", cables.size() - most_named));
  }
}

void describe_sites(const MachineSettings& machine, const NamedCells& parameters, FabricSurvey& survey) {
  for (std::size_t index = 0; const Site& site : machine.model.all_sites()) {
    const Fabric& fabric = *site.fabric;
    const FabricSummary summary = summarise(fabric, usual_rate(site));
    if (summary.diameter_is_sampled) {
      survey.notes.emplace_back(
          "the fabric is too large to search from every switch, so its diameter may be greater");
    }
    if (summary.partitions > 1) {
      survey.notes.push_back(fmt::format("the nodes fall into {} parts that cannot reach each other{}",
                                         summary.partitions, fabric.rails() > 1 ? " on some rail" : ""));
    }
    survey.fabrics.push_back(
        {parameters, site.name, fabric.wiring().nodes(), fabric.rails(),
         machine.sites.empty() ? machine.aggregation_nodes : machine.sites[index++].aggregation_nodes,
         summary, slow_cables(fabric, usual_rate(site))});
    note_slow_cables(site, survey.fabrics.back().slow_cables, survey.notes);
  }
}

std::string draw_machine(const Machine& machine) {
  std::vector<DrawnSite> sites;
  WideConnections connections;
  for (int from = 0; from < machine.site_count(); ++from) {
    const Site& site = machine.cluster(from);
    const Rate rate = usual_rate(site);
    sites.push_back({site.name, site.fabric.get(), rate.unlimited() ? std::nullopt : std::optional(rate),
                     site.gateway, site.uplink});
    for (int to = 0; to < machine.site_count(); ++to) {
      if (from != to) {
        const WideLink& link = machine.wide_link(from, to);
        connections[{from, to}] = {link.latency, link.bandwidth, link.window};
      }
    }
  }
  return sites.size() == 1 ? draw(*sites.front().fabric, sites.front().usual_rate)
                           : draw_sites(sites, connections);
}

}  // namespace

ScenarioSet load_fabric(const std::filesystem::path& file) {
  if (!std::filesystem::is_regular_file(file)) {
    return ScenarioSet::load(file);
  }
  const std::string text = read_text_file(file, longest_topology_file);
  if (recognise_topology(text) == TopologyFormat::unknown &&
      (trim(text).find_first_of("{[/") == 0 || file.extension() == ".json")) {
    return ScenarioSet::load(file);
  }
  const Json topology = {{"type", "file"}, {"file", file.string()}};
  ScenarioSet set = ScenarioSet::parse(R"({"machine": {"loggp": {"L": 0, "o": 0, "g": 0, "G": 0}}})");
  set.set("machine.topology", dump_json(topology));
  return set;
}

FabricSurvey describe_fabrics(const ScenarioSet& scenarios) {
  FabricSurvey survey;
  for (const auto& [point, parameters] : distinct_machines(scenarios)) {
    const Scenario scenario = scenarios.machine(point);
    std::ranges::copy(scenario.notes, std::back_inserter(survey.notes));
    describe_sites(scenario.machine, parameters, survey);
  }
  return survey;
}

FabricDrawing draw_fabric(const ScenarioSet& scenarios) {
  if (distinct_machines(scenarios).size() > 1) {
    throw InputError("the sweep has several machines, and a drawing shows one; choose it with `settings`");
  }
  const Scenario scenario = scenarios.machine(0);
  const Machine& machine = scenario.machine.model;
  FabricDrawing drawing{draw_machine(machine), scenario.notes};
  if (machine.names_sites() && (scenario.machine.nodes != machine.nodes ||
                                std::ranges::count(machine.sites, machine.ranks_per_node,
                                                   &Site::ranks_per_node) < machine.site_count())) {
    drawing.notes.emplace_back(
        "the drawing holds cables only, and not which nodes of a site have how many ranks");
  }
  return drawing;
}

}  // namespace hopcast
