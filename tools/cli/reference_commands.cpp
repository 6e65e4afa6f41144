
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

/// The same names, and the same descriptions where both have one.
bool same_choices(const std::vector<Choice>& one, const std::vector<Choice>& other) {
  return std::ranges::equal(one, other, [](const Choice& left, const Choice& right) {
    return left.name == right.name && (left.help == right.help || left.help.empty() || right.help.empty());
  });
}

/// Keys that have the same choices share one list. A key with several lists names the types of each.
std::string grouped(const std::vector<KeyReference>& keys) {
  struct List {
    std::vector<std::string> headings;
    std::vector<Choice> choices;
  };
  std::vector<List> lists;
  for (const KeyReference& key : keys) {
    auto list = std::ranges::find_if(
        lists, [&key](const List& each) { return same_choices(each.choices, key.choices); });
    if (list == lists.end()) {
      list = lists.insert(list, {{}, key.choices});
    } else if (!key.choices.front().help.empty()) {
      list->choices = key.choices;
    }
    const bool varies = std::ranges::any_of(keys, [&key](const KeyReference& other) {
      return other.key == key.key && !same_choices(other.choices, key.choices);
    });
    const std::string heading =
        varies ? fmt::format("{} ({})", key.key, fmt::join(key.types, ", ")) : key.key;
    if (std::ranges::count(list->headings, heading) == 0) {
      list->headings.push_back(heading);
    }
  }
  std::string text;
  for (const auto& [headings, choices] : lists) {
    Table table;
    for (const Choice& option : choices) {
      table.push_back({{"", {"  " + option.name}}, {"", {option.help}}});
    }
    text += fmt::format("{}{}{}", text.empty() ? "" : "\n", fmt::join(headings, ", "), as_text(table));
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
  std::vector<KeyReference> listed;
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
      listed.push_back(key);
      for (const Choice& option : key.choices) {
        table.push_back({{"key", {key.key}}, {"name", {option.name}}, {"description", {option.help}}});
      }
    }
  }
  if (table.empty()) {
    throw InputError(
        fmt::format("there is no list of {}; the nearest is \"{}\"", quote(topic), nearest(topic, topics)));
  }
  return {format == Format::table ? grouped(listed) : render(table, format, "choices")};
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
