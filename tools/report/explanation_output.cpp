#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "scenarios/results/packet_tables.hpp"
#include "sim/units/text.hpp"
#include "sim/units/units.hpp"
#include "tools/report/output.hpp"

namespace hopcast {
namespace {

constexpr std::size_t links_shown = 10;

Table busiest_links(const Result& result) {
  return {result.links.begin(),
          result.links.begin() + std::min<std::ptrdiff_t>(std::ssize(result.links), links_shown)};
}

Table without(Table table, std::initializer_list<std::string_view> columns) {
  for (NamedCells& line : table) {
    std::erase_if(line, [&](const auto& cell) { return std::ranges::count(columns, cell.first) > 0; });
  }
  return table;
}

/// The columns of the links that every engine has.
Table link_loads(const Result& result) {
  Table table = busiest_links(result);
  for (NamedCells& line : table) {
    line.resize(line.size() - (result.packets ? port_columns({}, {}).size() : 0));
  }
  return table;
}

/// Under the packet engine, the ports with the deepest queues on average.
Table congested_ports(const Result& result) {
  const auto depth = [](const NamedCells& line) {
    return std::get<std::int64_t>(
        std::ranges::find(line, "mean_queue_bytes", &NamedCells::value_type::first)->second.value);
  };
  Table table;
  std::ranges::copy_if(result.links, std::back_inserter(table),
                       [&](const NamedCells& line) { return result.packets && depth(line) > 0; });
  std::ranges::stable_sort(table, std::greater(), depth);
  table.resize(std::min(table.size(), links_shown));
  return without(std::move(table), {"bytes", "queueing_us", "resends"});
}

std::string packets_as_prose(const Result& result) {
  if (!result.packets) {
    return "";
  }
  const Table ports = congested_ports(result);
  return fmt::format("\nThe flows and their packets:\n{}{}{}", as_text({packet_columns(result.packets)}),
                     ports.empty() ? "" : "\nThe most congested ports:\n",
                     ports.empty() ? "" : as_text(ports));
}

/// A gain may be below zero, where another order of messages costs more than the cable saves.
Cell gain_cell(std::optional<double> gain) {
  return gain ? Cell{*gain, (*gain < 0 ? "-" : "") + readable_time(std::abs(*gain))} : Cell{};
}

Table cables_table(const Explanation& explanation) {
  const bool has_rails =
      std::ranges::any_of(explanation.cables, [](const CostlyCable& each) { return each.name.rail > 0; });
  Table table;
  for (const CostlyCable& cable : explanation.cables) {
    const double rate = cable.rate.bytes_per_second();
    NamedCells& line = table.emplace_back(NamedCells{
        {"from", {cable.name.from}},
        {"to", {cable.name.to}},
        {"rail", has_rails && cable.name.rail ? Cell{std::int64_t{*cable.name.rail}} : Cell{}},
        {"cable", {std::int64_t{cable.cable}}},
        {"adds_us", time_cell(cable.added_us)},
        {"rate_MBps",
         cable.rate.unlimited() ? Cell{} : Cell{rate / 1e6, fmt::format("{:.4g} Gb/s", rate * 8e-9)}},
        {"of_peers", cable.speed ? percent_cell(*cable.speed) : Cell{}},
        {"gain_if_repaired_us", gain_cell(cable.gain_if_repaired_us)},
        {"gain_if_doubled_us", gain_cell(cable.gain_if_doubled_us)}});
    for (int job = 0; const Bytes bytes : cable.bytes_by_job) {
      line.emplace_back(job == 0 ? "own_bytes" : fmt::format("job_{}_bytes", job),
                        Cell{bytes.count(), readable_size(bytes)});
      ++job;
    }
  }
  return table;
}

/// What is to be mended, in a sentence each.
std::vector<std::string> findings_of(const Explanation& explanation) {
  const double time_us = explanation.result.time_us;
  std::vector<std::string> findings;
  if (const std::optional<double>& repaired = explanation.time_if_all_repaired_us) {
    findings.push_back(
        fmt::format("The job uses {} cables that are slower than their peers. If all were repaired, the time "
                    "would be {}.",
                    std::ranges::count_if(explanation.cables,
                                          [](const CostlyCable& each) { return each.speed.has_value(); }),
                    readable_time(*repaired)));
  }
  for (const CostlyCable& cable : explanation.cables) {
    if (cable.gain_if_repaired_us > 0.01 * time_us) {
      findings.push_back(fmt::format(
          "The cable from {} to {} has {:.3g}% of its peers' rate. If it were repaired, the time would be "
          "{}, or {:.0f}% less.",
          quote(cable.name.from), quote(cable.name.to), 100 * *cable.speed,
          readable_time(time_us - *cable.gain_if_repaired_us), 100 * *cable.gain_if_repaired_us / time_us));
    }
  }
  for (const LimitingWindow& window : explanation.windows) {
    findings.push_back(
        fmt::format("The TCP window of {} ({}) limits the transfers. With {} of it, the time would be {}.",
                    readable_size(window.size), window.key, readable_size(LimitingWindow::opened),
                    readable_time(window.time_if_opened_us)));
  }
  return findings;
}

const char* meaning_of(Cause cause) {
  constexpr std::array<const char*, cause_names.size()> meanings{
      "The program's own work",
      "The library's work on a core or a NIC",
      "The time of messages and acknowledgements on their way",
      "Sending bytes, as fast as the route would alone",
      "Waiting behind other messages",
      "A message has arrived, and waits until its rank next calls MPI",
      "A rank has started late"};
  return meanings.at(static_cast<std::size_t>(cause));
}

const char* meaning_of(const Sensitivity& sensitivity) {
  static const std::map<std::string_view, const char*> meanings{
      {"L", "The latency between two nodes"},
      {"o", "A core's time to send or receive a message"},
      {"G", "The network's time for each byte"},
      {"wan_latency", "The latency between two sites"}};
  return meanings.at(sensitivity.parameter);
}

Table parts_table(const Result& result) {
  Table parts;
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause) {
    if (const double part = result.path->parts_us.at(cause);
        part > 0 || static_cast<Cause>(cause) != Cause::late_start) {
      parts.push_back({{"part", {std::string(cause_names.at(cause))}},
                       {"time_us", time_cell(part)},
                       {"share", percent_cell(part > 0 ? part / result.time_us : 0)},
                       {"meaning", {meaning_of(static_cast<Cause>(cause))}}});
    }
  }
  return parts;
}

Table slopes_table(const Explanation& explanation) {
  Table slopes;
  for (const Sensitivity& each : explanation.sensitivities) {
    const std::string count = each.parameter == "G"
                                  ? readable_size(Bytes(std::llround(std::max(each.slope, 0.0))))
                                  : fmt::format("{:.1f} times", each.slope);
    slopes.push_back({{"parameter", {each.parameter}},
                      {"counts", {each.other_slope ? count + " (rough)" : count}},
                      {"1% more of it costs", {fmt::format("{:.3f}%", each.elasticity)}},
                      {"meaning", {meaning_of(each)}}});
  }
  return slopes;
}

Json timeline_json(const PathPicture& picture) {
  const auto since_start = [&picture](Time time) { return (time - picture.start).microseconds(); };
  const auto in_percent = [](const std::vector<double>& shares) {
    Json all = Json::array();
    std::ranges::for_each(shares, [&all](double share) { all.push_back(std::lround(100 * share)); });
    return all;
  };
  Json json{{"length_us", since_start(picture.end)}, {"lanes", Json::array()}, {"hops", Json::array()}};
  for (const PathPicture::Lane& lane : picture.lanes) {
    json["lanes"].push_back({{"rank", lane.rank},
                             {"computing", in_percent(lane.computing)},
                             {"in_library", in_percent(lane.in_library)}});
  }
  for (const PathHop& hop : picture.hops) {
    json["hops"].push_back({hop.source, hop.destination, since_start(hop.start), since_start(hop.end)});
  }
  return json;
}

NamedCells path_cells(const CriticalPath& path) {
  NamedCells cells;
  for (std::size_t cause = 0; cause < cause_names.size(); ++cause) {
    cells.emplace_back(fmt::format("{}_us", cause_names.at(cause)), time_cell(path.parts_us.at(cause)));
  }
  return cells;
}

NamedCells tolerance_cells(const Explanation& explanation) {
  NamedCells cells;
  for (std::size_t index = 0; const std::optional<double>& latency : explanation.tolerated_latency_us) {
    cells.emplace_back(fmt::format("latency_for_{}_percent_us", Explanation::slowdowns_percent.at(index++)),
                       latency ? time_cell(*latency) : Cell{});
  }
  return cells;
}

std::string as_prose(const Explanation& explanation) {
  const Result& result = explanation.result;
  std::string text;
  for (const auto& [key, cell] : result.parameters) {
    text += fmt::format("{}={}\n", key, cell.shown());
  }
  text += fmt::format("The time is {}.\n", readable_time(result.time_us));
  for (const std::string& finding : findings_of(explanation)) {
    text += finding + "\n";
  }
  text += fmt::format("\nIts critical path ends at rank {}:\n{}", result.path->rank,
                      as_text(parts_table(result)));
  if (explanation.sensitivities.empty()) {
    return text;
  }
  text += explanation.cables.empty()
              ? "\nNo single cable adds to that path, by a queue or by being slower than the rest.\n"
              : "\nThe cables that add most to that path:\n" + as_text(cables_table(explanation));
  text +=
      fmt::format("\nThe busiest links, with all jobs:\n{}{}\nThe sensitivity to the network:\n{}\n",
                  as_text(link_loads(result)), packets_as_prose(result), as_text(slopes_table(explanation)));
  for (std::size_t index = 0; const std::optional<double>& latency : explanation.tolerated_latency_us) {
    text += fmt::format("{} {}%.\n",
                        latency ? fmt::format("Up to {} more latency costs at most", readable_time(*latency))
                                : "No amount of more latency costs",
                        Explanation::slowdowns_percent.at(index++));
  }
  return text;
}

NamedCells as_row(const Explanation& explanation) {
  const Result& result = explanation.result;
  NamedCells row = result.parameters;
  row.insert(row.end(),
             {{"time_us", time_cell(result.time_us)}, {"rank", {std::int64_t{result.path->rank}}}});
  std::ranges::move(path_cells(*result.path), std::back_inserter(row));
  for (const std::string name : {"L", "o", "G", "wan_latency"}) {
    const auto own = std::ranges::find(explanation.sensitivities, name, &Sensitivity::parameter);
    const bool has = own != explanation.sensitivities.end();
    row.insert(row.end(), {{name + "_slope", has ? Cell{own->slope} : Cell{}},
                           {name + "_elasticity", has ? Cell{own->elasticity} : Cell{}}});
  }
  std::ranges::move(tolerance_cells(explanation), std::back_inserter(row));
  return row;
}

Json as_object(const Explanation& explanation) {
  const Result& result = explanation.result;
  Json object{{"parameters", as_json(result.parameters)},
              {"time_us", result.time_us},
              {"rank", result.path->rank},
              {"critical_path", as_json(path_cells(*result.path))},
              {"findings", findings_of(explanation)},
              {"cables", as_json(cables_table(explanation))},
              {"windows", Json::array()},
              {"links", as_json(busiest_links(result))},
              {"sensitivity", Json::object()}};
  for (const Sensitivity& each : explanation.sensitivities) {
    object["sensitivity"][each.parameter] = {{"slope", each.slope}, {"elasticity", each.elasticity}};
    if (each.other_slope) {
      object["sensitivity"][each.parameter]["rough"] = true;
    }
  }
  for (const LimitingWindow& window : explanation.windows) {
    object["windows"].push_back({{"key", window.key},
                                 {"bytes", window.size.count()},
                                 {"time_if_opened_us", window.time_if_opened_us}});
  }
  object.update(as_json(tolerance_cells(explanation)));
  if (result.packets) {
    object["packets"] = as_json(packet_columns(result.packets));
  }
  if (const Table ports = congested_ports(result); !ports.empty()) {
    object["congested_ports"] = as_json(ports);
    object["queues"] = as_json(result.queues);
  }
  if (!result.notes.empty()) {
    object["notes"] = result.notes;
  }
  return object;
}

}  // namespace

CommandOutput present(const ScenarioSet& scenarios, const std::vector<Explanation>& explanations,
                      Format format) {
  CommandOutput output;
  Table table;
  Json rows = Json::array();
  for (const Explanation& explanation : explanations) {
    for (const std::string& note : explanation.result.notes) {
      const auto has_it = [&note](const Explanation& each) {
        return std::ranges::count(each.result.notes, note) > 0;
      };
      output.notes.push_back(std::ranges::all_of(explanations, has_it)
                                 ? note
                                 : fmt::format("at {}: {}", scenarios.describe(table.size()), note));
    }
    output.text += (output.text.empty() ? "" : "\n") + as_prose(explanation);
    table.push_back(as_row(explanation));
    rows.push_back(as_object(explanation));
  }
  Json report{{"kind", "explain"},
              {"scenario", scenarios.merged()},
              {"title", Json::parse(scenarios.given("title"))},
              {"results", rows}};
  for (std::size_t point = 0; point < rows.size(); ++point) {
    const Explanation& own = explanations[point];
    report["results"][point].update({{"label", scenarios.describe(point)},
                                     {"parts", as_json(parts_table(own.result))},
                                     {"slopes", as_json(slopes_table(own))},
                                     {"picture", as_json(own.result.picture)},
                                     {"timeline", timeline_json(own.picture)}});
  }
  output.report = dump_json(report);
  if (format != Format::table) {
    output.text =
        format == Format::csv ? as_csv(table) : dump_json({{"version", 1}, {"results", rows}}, 2) + "\n";
  }
  return output;
}

}  // namespace hopcast
