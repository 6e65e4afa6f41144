#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/report/output.hpp"

namespace hopcast {
namespace {

NamedCells fabric_row(const FabricDescription& fabric) {
  const FabricSummary& summary = fabric.summary;
  const auto count = [](std::int64_t value) { return Cell{value}; };
  const auto if_any = [](std::int64_t value) { return value > 0 ? Cell{value} : Cell{}; };
  NamedCells row = fabric.parameters;
  row.insert(row.end(), {{"site", fabric.site.empty() ? Cell{} : Cell{fabric.site}},
                         {"nodes", count(fabric.nodes)},
                         {"rails", count(fabric.rails)},
                         {"switches", count(summary.switches)},
                         {"links", count(summary.node_cables + summary.switch_cables)},
                         {"node_links", count(summary.node_cables)},
                         {"switch_links", count(summary.switch_cables)},
                         {"degraded_links", if_any(summary.degraded_cables)},
                         {"down_links", if_any(summary.down_cables)},
                         {"aggregation_nodes", if_any(fabric.aggregation_nodes)},
                         {"diameter", count(summary.diameter)},
                         {"oversubscription",
                          {summary.oversubscription, fmt::format("{:.3g}", summary.oversubscription)}},
                         {"partitions", count(summary.partitions)},
                         {"slow_links", if_any(std::ssize(fabric.slow_cables))}});
  return row;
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

CommandOutput present(const FabricSurvey& survey, Format format) {
  Table table;
  std::ranges::transform(survey.fabrics, std::back_inserter(table), fabric_row);
  return {table.size() == 1 ? one_fabric(table.front(), format) : render(table, format, "fabrics"),
          survey.notes};
}

}  // namespace hopcast
