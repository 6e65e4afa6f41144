#include <nlohmann/json.hpp>

#include <set>

#include "scenarios/format/scenario.hpp"
#include "scenarios/machine/assembly.hpp"
#include "sim/units/text.hpp"
#include "tools/cli/commands.hpp"
#include "topologies/analysis/analysis.hpp"
#include "topologies/importers/importers.hpp"

namespace hopcast {
namespace {

NamedCells describe(const MachineSettings& machine, int site, std::vector<std::string>& notes) {
  const Fabric& fabric = *machine.model.cluster(site).fabric;
  const FabricSummary summary = summarise(fabric, usual_rate(machine.model.cluster(site)));
  if (summary.diameter_is_sampled) {
    notes.emplace_back("the fabric is too large to search from every switch, so its diameter may be greater");
  }
  if (summary.partitions > 1) {
    notes.push_back(fmt::format("the nodes fall into {} parts that cannot reach each other{}",
                                summary.partitions, fabric.rails() > 1 ? " on some rail" : ""));
  }
  const auto count = [](std::int64_t value) { return Cell{value}; };
  const auto if_any = [](std::int64_t value) { return value > 0 ? Cell{value} : Cell{}; };
  return {{"nodes", count(fabric.wiring().nodes())},
          {"rails", count(fabric.rails())},
          {"switches", count(summary.switches)},
          {"links", count(summary.node_cables + summary.switch_cables)},
          {"node_links", count(summary.node_cables)},
          {"switch_links", count(summary.switch_cables)},
          {"degraded_links", if_any(summary.degraded_cables)},
          {"down_links", if_any(summary.down_cables)},
          {"aggregation_nodes",
           if_any(machine.sites.empty() ? machine.aggregation_nodes : machine.sites[site].aggregation_nodes)},
          {"diameter", count(summary.diameter)},
          {"oversubscription", {summary.oversubscription, fmt::format("{:.3g}", summary.oversubscription)}},
          {"partitions", count(summary.partitions)}};
}

/// A row for each site, after the cells of `point`.
void add_rows(const MachineSettings& machine, const NamedCells& point, Table& table,
              std::vector<std::string>& notes) {
  for (int site = 0; site < machine.model.site_count(); ++site) {
    NamedCells& row = table.emplace_back(point);
    if (machine.has_sites()) {
      row.emplace_back("site", Cell{machine.model.sites[site].name});
    }
    std::ranges::move(describe(machine, site, notes), std::back_inserter(row));
  }
}

/// A graph for each site.
std::string drawing(const Machine& machine) {
  std::string text;
  for (int site = 0; site < machine.site_count(); ++site) {
    const Rate rate = usual_rate(machine.cluster(site));
    text += draw(*machine.cluster(site).fabric, rate.unlimited() ? std::nullopt : std::optional(rate));
  }
  return text;
}

std::string one_fabric(const NamedCells& row, Format format) {
  if (format == Format::json) {
    Json object = {{"version", 1}};
    object.update(as_json(row));
    return dump_json(object, 2) + "\n";
  }
  std::string text;
  for (const auto& [name, cell] : row) {
    text += cell.exact().empty() ? "" : fmt::format("{:<18} {}\n", name, cell.shown());
  }
  return format == Format::csv ? as_csv({row}) : text;
}

}  // namespace

ScenarioSet load_fabric(const std::filesystem::path& file) {
  if (!std::filesystem::is_regular_file(file)) {
    return ScenarioSet::load(file);
  }
  const std::string text = read_text_file(file, longest_topology_file);
  if (recognise_topology(text) == TopologyFormat::unknown && text.find('{') != std::string::npos) {
    return ScenarioSet::load(file);
  }
  const Json topology = {{"type", "file"}, {"file", file.string()}};
  ScenarioSet set = ScenarioSet::parse(R"({"machine": {"loggp": {"L": 0, "o": 0, "g": 0, "G": 0}}})");
  set.set("machine.topology", dump_json(topology));
  return set;
}

CommandOutput topology_command(const ScenarioSet& scenarios, Format format) {
  CommandOutput reply;
  Table table;
  std::set<std::string> seen;
  for (std::size_t point = 0; point < scenarios.size(); ++point) {
    NamedCells row = scenarios.parameters(point);
    std::erase_if(row, [](const auto& cell) {
      return !cell.first.starts_with("machine") && !cell.first.starts_with("background");
    });
    if (!seen.insert(dump_json(as_json(row))).second) {
      continue;
    }
    const Scenario scenario = scenarios.machine(point);
    reply.notes.insert(reply.notes.end(), scenario.notes.begin(), scenario.notes.end());
    if (format != Format::dot) {
      add_rows(scenario.machine, row, table, reply.notes);
    } else if (seen.size() == 1) {
      reply.text = drawing(scenario.machine.model);
    } else {
      throw InputError("the sweep has several machines, and a drawing shows one; choose it with --set");
    }
  }
  if (format != Format::dot) {
    reply.text = table.size() == 1 ? one_fabric(table.front(), format) : render(table, format, "fabrics");
  }
  return reply;
}

}  // namespace hopcast
