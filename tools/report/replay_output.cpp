#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "tools/report/output.hpp"

namespace hopcast {
namespace {

NamedCells with_times(NamedCells row, const TraceComparison::Pair& times, const std::string& prefix = "") {
  const std::optional<double> error = times.error();
  row.insert(row.end(),
             {{prefix + "measured_us", time_cell(times.measured_us)},
              {prefix + "predicted_us", time_cell(times.predicted_us)},
              {prefix + "error", error ? Cell{*error, fmt::format("{:+.1f}%", 100 * *error)} : Cell{}}});
  return row;
}

/// One table of them all.
Table long_form(const TraceComparison& comparison, const Table& summary) {
  Table table;
  const auto add = [&table](const std::string& part, const Cell& rank, const Cell& call, const Cell& count,
                            const TraceComparison::Pair& times) {
    table.push_back(with_times({{"time", {part}}, {"rank", rank}, {"call", call}, {"count", count}}, times));
  };
  const std::array totals{comparison.total, comparison.communication, comparison.computation};
  for (std::size_t index = 0; index < totals.size(); ++index) {
    add(summary[index][0].second.exact(), {}, {}, {}, totals.at(index));
  }
  for (std::int64_t rank = 0; const TraceComparison::Rank& own : comparison.ranks) {
    add("total", {rank}, {}, {}, own.total);
    add("communication", {rank++}, {}, {}, own.communication);
  }
  for (const TraceComparison::Call& call : comparison.calls) {
    add("communication", {}, {call.name}, {call.count}, call.time);
  }
  return table;
}

std::string rendered(const TraceComparison& comparison, Format format) {
  const Table summary{with_times({{"time", {std::string("total")}}}, comparison.total),
                      with_times({{"time", {std::string("communication")}}}, comparison.communication),
                      with_times({{"time", {std::string("computation")}}}, comparison.computation)};
  Table ranks;
  for (const TraceComparison::Rank& rank : comparison.ranks) {
    ranks.push_back(with_times(with_times({{"rank", {std::ssize(ranks)}}}, rank.total), rank.communication,
                               "communication_"));
  }
  Table calls;
  for (const TraceComparison::Call& call : comparison.calls) {
    calls.push_back(with_times({{"call", {call.name}}, {"count", {call.count}}}, call.time));
  }
  if (format != Format::json) {
    return format == Format::csv
               ? as_csv(long_form(comparison, summary))
               : fmt::format("{}\n{}\n{}", as_text(summary), as_text(calls), as_text(ranks));
  }
  Json report{{"version", 1}};
  for (const NamedCells& row : summary) {
    report["summary"][row[0].second.exact()] = as_json(NamedCells(row.begin() + 1, row.end()));
  }
  report["calls"] = as_json(calls);
  report["ranks"] = as_json(ranks);
  return dump_json(report, 2) + "\n";
}

}  // namespace

CommandOutput present(const TraceValidation& replay, Format format) {
  Json report = Json::parse(rendered(replay.comparison, Format::json));
  report.update({{"kind", "replay"}, {"scenario", replay.scenario}});
  return {.text = rendered(replay.comparison, format), .report = dump_json(report)};
}

}  // namespace hopcast
