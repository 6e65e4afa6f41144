
#include <fmt/ranges.h>

#include "scenarios/format/schema.hpp"
#include "scenarios/machine/presets.hpp"
#include "sim/units/text.hpp"
#include "tools/cli/commands.hpp"

namespace hopcast {
namespace {

/// "presets" for machine.preset, "workloads" for workload.type.
std::string topic_of(std::string key) {
  key.resize(key.size() - (key.ends_with(".type") ? 5 : 0));
  key.erase(0, key.rfind('.') + 1);
  if (key.ends_with('y')) {
    return key.substr(0, key.size() - 1) + "ies";
  }
  return key.ends_with('s') || key.ends_with("ing") ? key : key + "s";
}

Table provenance_table(const Preset& preset) {
  Table table;
  for (const Provenance& entry : preset.provenance) {
    table.push_back({{"keys", {fmt::to_string(fmt::join(entry.keys, " "))}},
                     {"basis", {entry.basis}},
                     {"source", {entry.source}}});
  }
  return table;
}

/// Keys that have the same choices share one list.
std::string grouped(const Table& choices) {
  std::vector<std::pair<std::vector<std::string>, std::string>> lists;
  for (auto first = choices.begin(); first != choices.end();) {
    const std::string key = first->front().second.exact();
    Table group;
    for (; first != choices.end() && first->front().second.exact() == key; ++first) {
      const NamedCells line{{"", {"  " + (*first)[1].second.exact()}}, {"", (*first)[2].second}};
      if (std::ranges::none_of(group, [&line](const NamedCells& each) {
            return each[0].second.value == line[0].second.value;
          })) {
        group.push_back(line);
      }
    }
    const std::string list = as_text(group);
    const auto same = std::ranges::find(lists, list, [](const auto& each) { return each.second; });
    std::vector<std::string>& keys =
        (same == lists.end() ? lists.emplace_back(std::vector<std::string>(), list) : *same).first;
    if (std::ranges::count(keys, key) == 0) {
      keys.push_back(key);
    }
  }
  std::string text;
  for (const auto& [keys, list] : lists) {
    text += fmt::format("{}{}{}", text.empty() ? "" : "\n", fmt::join(keys, ", "), list);
  }
  return text;
}

NamedCells reference_row(const KeyReference& key, std::string_view mark) {
  std::vector<std::string> names;
  names.reserve(key.choices.size());
  for (const Choice& option : key.choices) {
    names.push_back(fmt::format("{0}{1}{0}", mark, option.name));
  }
  return {{"Key", {fmt::format("{0}{1}{0}", mark, key.key)}},
          {"For type", key.types.empty() ? Cell{} : Cell{fmt::to_string(fmt::join(key.types, ", "))}},
          {"Value", {names.empty() ? key.value : fmt::to_string(fmt::join(names, ", "))}},
          {"Default", {key.default_value}},
          {"Meaning", {key.help}}};
}

}  // namespace

CommandOutput list_command(const std::string& topic, Format format) {
  std::vector<std::string> topics;
  for (const Preset& preset : presets()) {
    if (same_name(preset.name, topic)) {
      return {render(provenance_table(preset), format, "provenance")};
    }
    topics.push_back(preset.name);
  }
  topics.emplace_back("algorithms");
  Table table;
  for (const KeyReference& key : scenario_reference()) {
    if (key.choices.empty() || key.key == "workload.algorithm" ||
        key.key == "workload.steps.algorithm") {  // algorithms are listed by operation
      continue;
    }
    topics.push_back(topic_of(key.key));
    const bool are_algorithms =
        key.key.starts_with("mpi.algorithms.") && lower_case(topic).find("algorithm") != std::string::npos;
    if (topic.empty() || same_name(topic, key.key) || are_algorithms ||
        same_name(topic_of(lower_case(topic)), topics.back())) {
      for (const Choice& option : key.choices) {
        table.push_back({{"key", {key.key}}, {"name", {option.name}}, {"description", {option.help}}});
      }
    }
  }
  if (table.empty()) {
    throw InputError(
        fmt::format("there is no list of {}; the nearest is \"{}\"", quote(topic), nearest(topic, topics)));
  }
  return {format == Format::table ? grouped(table) : render(table, format, "choices")};
}

CommandOutput schema_command(Format format) {
  if (format == Format::json) {
    return {scenario_schema()};
  }
  Table table;
  for (const KeyReference& key : scenario_reference()) {
    table.push_back(reference_row(key, format == Format::table ? "`" : ""));
  }
  if (format == Format::csv) {
    return {as_csv(table)};
  }
  return {
      "# Scenario keys\n\n`hopcast schema --format table` prints this page, and `hopcast list` explains each "
      "choice.\n"
      "[Scenarios](scenarios.md) covers units, layers and sweeps.\n\n" +
      as_markdown(table)};
}

}  // namespace hopcast
