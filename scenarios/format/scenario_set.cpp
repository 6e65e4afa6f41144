#include "scenarios/format/scenario_set.hpp"

#include <fmt/ranges.h>

#include "scenarios/format/binding.hpp"
#include "scenarios/format/document.hpp"
#include "scenarios/format/idle_keys.hpp"
#include "scenarios/format/layers.hpp"
#include "scenarios/format/scenario.hpp"
#include "scenarios/results/preset_caveat.hpp"
#include "sim/units/text.hpp"

namespace hopcast {
namespace {

namespace fs = std::filesystem;

/// "/machine/loggp/1/L" for machine.loggp[1].L.
std::string pointer_to(const std::string& key) { return fmt::format("/{}", fmt::join(split_path(key), "/")); }

/// Removes from `common` whatever `other` does not share.
void intersect(Json& common, const Json& other) {
  for (auto member = common.begin(); member != common.end();) {
    const Json counterpart = other.value(member.key(), Json());
    if (member->is_object() && counterpart.is_object()) {
      intersect(*member, counterpart);
    }
    const bool shared =
        member->is_object() && counterpart.is_object() ? !member->empty() : *member == counterpart;
    member = shared ? std::next(member) : common.erase(member);
  }
}

/// All groups are written in one list, so an axis between two keeps its place only as a group of one.
bool has_group_on_both_sides(const std::vector<Axis>& axes, const Axis& axis) {
  const auto is_tied = [&axes](const Axis& other) {
    return std::ranges::count(axes, other.group, &Axis::group) > 1;
  };
  return std::any_of(axes.data(), &axis, is_tied) && std::any_of(&axis, axes.data() + axes.size(), is_tied);
}

/// The text of a scenario file. A setting that `common` holds already needs no axis.
std::string with_sweep(Json document, const std::vector<Axis>& axes, const Json& common) {
  rebase_paths(document, "", fs::current_path());
  std::vector<int> groups;
  for (const Axis& axis : axes) {
    if (axis.is_setting && common.flatten().contains(pointer_to(axis.key))) {
      continue;
    }
    Json values = axis.values;
    rebase_paths(values, axis.key, fs::current_path() / axis.folder);
    if (axis.is_layers) {
      Json& block = document[std::ranges::find(named_layers, axis.key, &NamedLayers::column)->key];
      for (std::size_t index = 0; index < values.size(); ++index) {
        block[axis.labels[index].exact()] = values[index];
      }
    } else if (std::ranges::count(axes, axis.group, &Axis::group) > 1 ||
               has_group_on_both_sides(axes, axis)) {
      if (std::ranges::count(groups, axis.group) == 0) {
        groups.push_back(axis.group);
      }
      document["sweep"]["together"][std::ranges::find(groups, axis.group) - groups.begin()][axis.key] =
          values;
    } else {
      document["sweep"][axis.key] = values;
    }
  }
  return dump_json(document, 2) + "\n";
}

}  // namespace

struct ScenarioSet::State {
  Document document;
  FileCache files;
};

ScenarioSet::ScenarioSet() : state_(std::make_unique<State>()) {}
ScenarioSet::ScenarioSet(ScenarioSet&& other) noexcept = default;
ScenarioSet& ScenarioSet::operator=(ScenarioSet&& other) noexcept = default;
ScenarioSet::~ScenarioSet() = default;

ScenarioSet ScenarioSet::load(const fs::path& file) {
  ScenarioSet set;
  set.state_->document.add_file(file);
  return set;
}

ScenarioSet ScenarioSet::parse(std::string_view text, const fs::path& folder) {
  ScenarioSet set;
  set.state_->document.add_text(text, "scenario", folder);
  return set;
}

ScenarioSet ScenarioSet::restore(std::string_view text) {
  ScenarioSet set;
  set.state_->document = Document::restore(parse_saved_json(text));
  return set;
}

ScenarioSet ScenarioSet::copy() const {
  ScenarioSet set;
  set.state_->document = state_->document;
  return set;
}

std::string ScenarioSet::given(std::string_view key) const {
  const Json& values = state_->document.values();
  const Json::json_pointer place(pointer_to(canonical_key(key)));
  return dump_json(values.contains(place) ? values[place] : Json());
}

std::vector<std::string> ScenarioSet::files() const {
  std::vector<std::string> all = state_->document.files();
  const auto add = [&all](Json value, std::string_view key, const fs::path& folder) {
    replace_paths(value, key, [&](const std::string& path) { return all.emplace_back(folder / path); });
  };
  add(state_->document.values(), "", {});
  for (const Axis& axis : state_->document.axes()) {
    add(axis.values, axis.key, axis.folder);
  }
  return all;
}

void ScenarioSet::set(std::string_view key, std::string_view value) {
  const std::string path = canonical_key(key);
  if (path.starts_with("sweep.") && path != "sweep.together") {
    sweep(path.substr(path.find('.') + 1), value);
  } else {
    state_->document.set(path, argument_json(path, value));
  }
}

void ScenarioSet::sweep(std::string_view key, std::string_view values, std::string_view partner) {
  Json json = argument_json(key, values);
  if (json.is_string()) {
    json = Json::array();
    for (const std::string_view value : split(values, ',')) {
      json.push_back(argument_json(key, value));
    }
  }
  state_->document.sweep(canonical_key(key), json, {}, canonical_key(partner));
}

std::size_t ScenarioSet::size() const { return state_->document.points(); }

Scenario ScenarioSet::scenario(std::size_t point, int repetition) const {
  Scenario scenario;
  read_parameter(declare_scenario(scenario), state_->document.at(point));
  scenario.machine.model.seed += repetition;
  resolve(scenario, state_->files);
  const auto chosen = [&](std::string_view key) { return state_->document.chooses(key, point); };
  note_idle_keys(scenario, chosen);
  scenario.doubts = doubts_of(scenario, chosen);
  scenario.has_chosen_buffer = chosen("machine.link.buffer");
  settle_uncertainty(scenario, chosen);
  return scenario;
}

Scenario ScenarioSet::machine(std::size_t point) const {
  Json document = state_->document.at(point);
  if (!document["workload"].contains("type")) {
    document["workload"] = {{"type", "dissemination"}};
  }
  Scenario scenario;
  read_parameter(declare_scenario(scenario), document);
  resolve_machine(scenario, state_->files);
  return scenario;
}

std::vector<SweptKey> ScenarioSet::swept_keys() const {
  std::vector<SweptKey> keys;
  const std::vector<std::size_t> strides = state_->document.strides();
  for (auto stride = strides.begin(); const Axis& axis : state_->document.axes()) {
    if (!axis.is_setting) {
      keys.push_back({axis.key, axis.type, axis.labels, *stride, axis.is_layers});
    }
    ++stride;
  }
  return keys;
}

NamedCells ScenarioSet::parameters(std::size_t point) const {
  NamedCells cells;
  for (const auto& [axis, index] : state_->document.coordinates(point)) {
    if (!axis->is_setting) {
      cells.emplace_back(axis->key, axis->labels[index]);
    }
  }
  return cells;
}

std::string ScenarioSet::describe(std::size_t point) const {
  std::string text;
  for (const auto& [key, cell] : parameters(point)) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ", ", key, cell.shown());
  }
  return text;
}

std::string ScenarioSet::resolved() const {
  Json common;
  for (std::size_t point = 0; point < size(); ++point) {
    Scenario each = scenario(point);
    const Json written = write_parameter(declare_scenario(each));
    common = point == 0 ? written : common;
    intersect(common, written);
  }
  Json document = common;
  overlay(document, state_->document.values());
  overlay(document, common);  // twice, for the keys' order and then for their canonical values
  if (document.contains(Json::json_pointer("/workload/parameters"))) {
    document["workload"] = state_->document.values()["workload"];
  }
  return with_sweep(std::move(document), state_->document.axes(), common);
}

std::string ScenarioSet::merged() const {
  return with_sweep(state_->document.values(), state_->document.axes(), Json::object());
}

std::string ScenarioSet::saved() const { return dump_json(state_->document.saved()); }

}  // namespace hopcast
