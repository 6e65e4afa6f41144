#include "validation/comparison/trace_comparison.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "scenarios/format/limits.hpp"
#include "sim/units/error.hpp"
#include "sim/units/text.hpp"
#include "tools/cli/validation_commands.hpp"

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

bool is_scenario(const std::filesystem::path& file) {
  if (!std::filesystem::is_regular_file(file) ||
      std::cmp_greater(std::filesystem::file_size(file), longest_scenario_file.count())) {
    return false;
  }
  Json document;
  try {
    document = parse_json(read_text_file(file, longest_scenario_file), "");
  } catch (const InputError&) {
    return false;  // a log, or else the reader of studies names the fault
  }
  const auto has = [&document](std::string_view key) {
    return std::ranges::any_of(document.get_ref<const Json::object_t&>(),
                               [key](const auto& member) { return same_name(member.first, key); });
  };
  return document.is_object() && !has("predict") && !has("calibrate") && (has("workload") || has("extends"));
}

CommandOutput validate_trace_command(const ScenarioSet& scenario, const ValidateOptions& own, Format format) {
  if (!own.against.empty() || !own.gate.empty()) {
    throw InputError(
        "a scenario names its own machine and has two errors, so it takes no --against or --gate");
  }
  const TraceComparison comparison = compare_trace(scenario, own.measured);
  CommandOutput reply{rendered(comparison, format), comparison.notes};
  Json report = Json::parse(rendered(comparison, Format::json));
  report.update({{"kind", "replay"}, {"scenario", scenario.merged()}});
  reply.report = dump_json(report);
  for (const auto& [name, times] :
       {std::pair("communication", comparison.communication), {"total", comparison.total}}) {
    if (const double error = std::abs(times.error().value_or(0)); own.max_error && error > *own.max_error) {
      reply.failure = fmt::format("the error of the {} time is {:.1f}%, above --max-error {:.4g}%", name,
                                  100 * error, 100 * *own.max_error);
    }
  }
  return reply;
}

}  // namespace hopcast
